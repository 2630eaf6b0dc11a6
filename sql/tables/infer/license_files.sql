-- stage: infer
-- domain: quality
-- description: Each licence file, with the first well-known licence whose wording it contains.
-- reads: contents, file_roles
WITH wordings (license, pattern) AS (
    VALUES
        ('AGPL-3.0', 'gnu affero general public license version 3'),
        ('LGPL-3.0', 'gnu lesser general public license version 3'),
        ('LGPL-2.1', 'gnu lesser general public license version 2 1'),
        ('GPL-3.0', 'gnu general public license version 3'),
        ('GPL-2.0', 'gnu general public license version 2'),
        ('Apache-2.0', 'apache license version 2 0'),
        ('MPL-2.0', 'mozilla public license (version|v) 2 0'),
        ('EPL-2.0', 'eclipse public license v 2 0'),
        ('SSPL-1.0', 'server side public license'),
        ('BUSL-1.1', 'business source license 1 1'),
        ('BSL-1.0', 'boost software license version 1 0'),
        ('MIT', 'permission is hereby granted free of charge to any person obtaining a copy'),
        ('ISC', 'permission to use copy modify and (or )?distribute this software for any purpose with or without fee'),
        ('BSD', 'redistribution and use in source and binary forms'),
        ('Unlicense', 'free and unencumbered software released into the public domain'),
        ('CC0-1.0', 'cc0 1 0 universal')
),
texts AS MATERIALIZED (
    SELECT path, role, regexp_replace(lower(left(text, 5000)), '[^a-z0-9]+', ' ', 'g') AS words
    FROM contents JOIN file_roles USING (path)
    WHERE regexp_matches(path, '(^|/)((UN|[A-Z]+-)?LICEN[CS]E|COPYING|[Ll]icen[cs]e)([-_][A-Za-z0-9.-]+)?(\.(md|txt|rst))?$')
        AND NOT is_code AND role <> 'test' AND text IS NOT NULL AND NOT regexp_matches(path, '\.(json|ya?ml|html|xml|s?css|less|svg)$|^docs?/')
)
SELECT
    path,
    role = 'vendored' OR regexp_matches(path, '(^|/)(vendor|deps|external|(public|static)/libs?)/') AS is_borrowed,
    first(
        CASE WHEN license IS DISTINCT FROM 'BSD' THEN license WHEN contains(words, 'endorse or promote') THEN 'BSD-3-Clause' ELSE 'BSD-2-Clause' END
        ORDER BY position(regexp_extract(words, pattern) IN words), license
    ) AS license
FROM texts LEFT JOIN wordings ON regexp_matches(words, pattern)
GROUP BY ALL
