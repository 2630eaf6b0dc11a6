SELECT id, position, epoch_us(committed_at)
FROM commits JOIN commit_facts ON commit = id
WHERE id IN (SELECT unnest($commits::JSON::VARCHAR[]))
