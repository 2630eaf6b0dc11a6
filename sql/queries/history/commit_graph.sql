SELECT id, position, epoch_us(committed_at), parents FROM commits JOIN commit_facts ON commit = id
