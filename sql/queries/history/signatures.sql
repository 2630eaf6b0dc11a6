SELECT author_name, author_email, epoch_us(authored_at), CASE WHEN contains(body, '<') THEN body ELSE '' END
FROM commits
