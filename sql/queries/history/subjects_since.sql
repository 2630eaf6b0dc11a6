SELECT id, subject, epoch_us(committed_at) FROM commits WHERE epoch_us(committed_at) >= $since ORDER BY committed_at
