-- stage: infer
-- domain: history
-- description: How well each person knows each file, by degree of authorship with recency and co-change.
-- reads: file_history, commit_facts, people, cochange
WITH credits AS (
    SELECT position, author AS person
    FROM (SELECT position, unnest(list_prepend(person, coauthors)) AS author FROM commit_facts)
    WHERE author NOT IN (SELECT id FROM people WHERE is_bot)
),
changes AS (
    SELECT * EXCLUDE (person), status = 'A' AND position = first AS is_creation
    FROM file_history JOIN (SELECT path, min(position) AS first FROM file_history GROUP BY path) USING (path)
),
own AS (
    SELECT
        path,
        person,
        -- The weights that Fritz and others (2010) fitted for creating a file and for changing it. Creating it
        -- among more than 30 others, as in an import, counts for less in proportion.
        sum((recency(age_days)::DOUBLE * if(is_creation, 1.098 * least(1, 30 / files), 0.164) / authors)::DECIMAL(30, 18))
            AS knowledge,
        count(*)::INTEGER AS commits,
        bool_or(is_creation) AS is_creator,
        arg_max(authored_at, position) AS last_at,
        arg_max(commit, position) AS last_commit
    FROM changes
    JOIN credits USING (position)
    JOIN (SELECT position, count(*) AS authors FROM credits GROUP BY position) USING (position)
    WHERE is_creation OR (is_edit AND NOT is_bulk)
    GROUP BY path, person
),
shares AS (
    SELECT path, person, knowledge::DOUBLE / (sum(knowledge) OVER (PARTITION BY path))::DOUBLE AS share FROM own
),
companions AS (
    SELECT path, other_path, share AS closeness
    FROM cochange
    WHERE together > 1  -- Once may be chance.
    QUALIFY row_number() OVER (PARTITION BY path ORDER BY weight DESC, other_path) <= 5
),
nearby AS (
    SELECT companions.path, person, sum((closeness * share / 5)::DECIMAL(18, 12))::DOUBLE AS known
    FROM companions JOIN shares ON shares.path = other_path
    GROUP BY ALL
)
-- Knowing the files that change with this one can at most double a score, and makes no expert of a stranger to it.
SELECT own.* REPLACE ((knowledge::DOUBLE * (1 + coalesce(known, 0)))::DECIMAL(30, 18) AS knowledge)
FROM own LEFT JOIN nearby USING (path, person)
ORDER BY path, person
