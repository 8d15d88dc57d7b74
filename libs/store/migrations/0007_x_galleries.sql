-- X now takes 20 photos in a post. An album that was started under the limit of 4 keeps that layout.
INSERT INTO social_progress (publication_id, progress)
SELECT p.id, '{"parts":[],"generation":0,"maxImages":4}'
FROM social_publications p
JOIN social_accounts a ON a.id = p.account_id AND a.provider = 'x'
JOIN social_sources s ON s.id = p.source_id
WHERE json_array_length(s.post, '$.items') > 4
  AND (p.id IN (SELECT publication_id FROM social_progress) OR p.id IN (SELECT publication_id FROM social_publish_attempts))
ON CONFLICT (publication_id) DO UPDATE SET progress = json_set(progress, '$.maxImages', 4);
