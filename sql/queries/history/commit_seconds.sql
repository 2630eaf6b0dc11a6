SELECT epoch(committed_at)::BIGINT FROM commits WHERE id = $id
