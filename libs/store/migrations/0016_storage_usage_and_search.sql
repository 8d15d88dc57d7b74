CREATE TABLE `tg_storage_usage` (
	`media_bytes` integer NOT NULL,
	`unrouted_file_bytes` integer NOT NULL,
	`unrouted_update_bytes` integer NOT NULL,
	`dropped_count` integer NOT NULL,
	`last_dropped_at` integer
);
--> statement-breakpoint
DROP INDEX `tg_message_media_quota`;--> statement-breakpoint
ALTER TABLE `tg_updates` ADD `quota_bytes` integer DEFAULT 0 NOT NULL;
--> statement-breakpoint
INSERT INTO tg_storage_usage (media_bytes, unrouted_file_bytes, unrouted_update_bytes, dropped_count) VALUES (
	(SELECT coalesce(sum(size), 0) FROM (
		SELECT max(size) AS size FROM tg_message_media WHERE local_path LIKE 'media/%' GROUP BY file_key
	)),
	(SELECT coalesce(sum(quota_bytes), 0) FROM tg_message_media),
	0,
	0
);
--> statement-breakpoint
CREATE TRIGGER tg_updates_usage_insert AFTER INSERT ON tg_updates WHEN new.quota_bytes > 0 BEGIN
	UPDATE tg_storage_usage SET unrouted_update_bytes = unrouted_update_bytes + new.quota_bytes;
END;
--> statement-breakpoint
CREATE TRIGGER tg_updates_usage_delete AFTER DELETE ON tg_updates WHEN old.quota_bytes > 0 BEGIN
	UPDATE tg_storage_usage SET unrouted_update_bytes = unrouted_update_bytes - old.quota_bytes;
END;
--> statement-breakpoint
-- A file counts in `media_bytes` from its first row until its last.
CREATE TRIGGER tg_media_usage_insert BEFORE INSERT ON tg_message_media WHEN new.omission IS NULL BEGIN
	UPDATE tg_storage_usage SET
		unrouted_file_bytes = unrouted_file_bytes + new.quota_bytes,
		media_bytes = media_bytes + iif(new.local_path LIKE 'media/%' AND NOT EXISTS (
			SELECT 1 FROM tg_message_media WHERE file_key = new.file_key AND omission IS NULL
		), coalesce(new.size, 0), 0);
END;
--> statement-breakpoint
CREATE TRIGGER tg_media_usage_delete AFTER DELETE ON tg_message_media WHEN old.omission IS NULL BEGIN
	UPDATE tg_storage_usage SET
		unrouted_file_bytes = unrouted_file_bytes - old.quota_bytes,
		media_bytes = media_bytes - iif(old.local_path LIKE 'media/%' AND NOT EXISTS (
			SELECT 1 FROM tg_message_media WHERE file_key = old.file_key AND omission IS NULL
		), coalesce(old.size, 0), 0);
END;
--> statement-breakpoint
CREATE TRIGGER tg_media_usage_omit AFTER UPDATE OF omission ON tg_message_media
WHEN old.omission IS NULL AND new.omission IS NOT NULL BEGIN
	UPDATE tg_storage_usage SET
		unrouted_file_bytes = unrouted_file_bytes - old.quota_bytes,
		media_bytes = media_bytes - iif(old.local_path LIKE 'media/%' AND NOT EXISTS (
			SELECT 1 FROM tg_message_media WHERE file_key = old.file_key AND omission IS NULL
		), coalesce(old.size, 0), 0);
END;
--> statement-breakpoint
-- Indexes again the messages with a hidden URL, an apostrophe, a stress mark, or Hebrew or Arabic letters.
REPLACE INTO tg_search (rowid, words, facets)
SELECT m.id, entry.words, entry.facets
FROM tg_messages m CROSS JOIN search_entry(m.payload, (
	SELECT json_group_array(json_object('kind', kind, 'file', json_object('fileName', file_name)))
	FROM tg_message_media WHERE message_row = m.id
)) entry
WHERE instr(m.payload, '"url":') OR m.payload GLOB '*[''`´ʹ-ʽ‘’‛′＇' || char(0x301, 0x591) || '-' || char(0x6ff) || ']*'
ORDER BY m.id;
