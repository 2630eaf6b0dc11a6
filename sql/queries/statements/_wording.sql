-- For the sentences that the files here make. Temporary, so that a change of wording rebuilds nothing.
-- One would hide a macro of the same name in sql/schema/_types.sql.
CREATE TEMP MACRO IF NOT EXISTS first_few(items, most := 3) AS
    array_to_string(items[:most], ', ') || if(len(items) > most, format(' and {} more', len(items) - most), '');
CREATE TEMP MACRO IF NOT EXISTS labelled(label, items) AS if(len(items) > 0, label || ' ' || first_few(items), NULL);
CREATE TEMP MACRO IF NOT EXISTS file_of(id) AS split_part(id, '::', 1);
CREATE TEMP MACRO IF NOT EXISTS name_of(id) AS regexp_replace(id, '^.*?::|#\d+$', '', 'g');
CREATE TEMP MACRO IF NOT EXISTS names_of(ids) AS [name_of(id) FOR id IN ids];
CREATE TEMP MACRO IF NOT EXISTS is_example(path) AS regexp_matches(path, '(^|/)_?(examples?|samples?|demos?)/');
