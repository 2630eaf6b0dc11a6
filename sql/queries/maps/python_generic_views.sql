-- Django's generic views that name a model and no template, so that the template's name is made from the model's.
SELECT DISTINCT view.id, view.path, view.line, split_part(base.name, '.', -1), model.id
FROM resolutions AS base
JOIN entities AS view ON view.id = base.source
JOIN entities AS field ON field.id = view.id || '.model'
JOIN resolutions AS use ON use.path = view.path AND use.kind = 'value' AND list_contains(use.lines, field.line)
JOIN entities AS model ON model.id = use.target AND model.kind = 'class'
WHERE base.kind = 'extends' AND base.target IS NULL AND ends_with(base.name, 'View') AND ends_with(base.path, '.py')
    AND view.id NOT IN (SELECT parent FROM entities WHERE name IN ('template_name', 'get_template_names') AND parent IS NOT NULL)
ORDER BY ALL
