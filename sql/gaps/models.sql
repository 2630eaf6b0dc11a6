-- categories: models
-- reads: models
SELECT
    'models', 'low', []::VARCHAR[], 'No table or model was recognised. Data that is stored in another way is not known.',
    'librarian map data_flow'
WHERE NOT EXISTS (SELECT 1 FROM models)
