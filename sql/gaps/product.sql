-- categories: product
-- reads: page_facts
SELECT
    'product', 'medium', []::VARCHAR[],
    'No page states a requirement or scenario, so only lists of features and changelogs say what the product should do.',
    'Start a heading or item with an id such as REQ-1 and cite it in code, or add a .feature file; then: librarian refresh'
WHERE NOT EXISTS (FROM page_facts WHERE kind IN ('requirement', 'scenario'))
