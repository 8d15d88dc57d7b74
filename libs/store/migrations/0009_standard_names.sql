DROP TRIGGER social_tallies_insert;
--> statement-breakpoint
DROP TRIGGER social_tallies_delete;
--> statement-breakpoint
DROP TRIGGER social_tallies_enter;
--> statement-breakpoint
DROP TRIGGER social_tallies_leave;
--> statement-breakpoint
ALTER TABLE `social_tallies` RENAME TO `social_status_counts`;
--> statement-breakpoint
ALTER TABLE `social_progress` RENAME TO `social_remote_states`;
--> statement-breakpoint
ALTER TABLE `social_evidence` RENAME TO `social_late_writes`;
--> statement-breakpoint
ALTER TABLE `alert_marks` RENAME TO `alert_markers`;
--> statement-breakpoint
ALTER TABLE `social_accounts` RENAME COLUMN `refused_credentials` TO `rejected_credentials`;
--> statement-breakpoint
ALTER TABLE `social_accounts` RENAME COLUMN `rest_until` TO `backoff_until`;
--> statement-breakpoint
ALTER TABLE `social_accounts` RENAME COLUMN `rest_kind` TO `backoff_kind`;
--> statement-breakpoint
ALTER TABLE `social_accounts` RENAME COLUMN `rest_reason` TO `backoff_reason`;
--> statement-breakpoint
ALTER TABLE `social_accounts` RENAME COLUMN `sequence` TO `batch_sequence`;
--> statement-breakpoint
ALTER TABLE `social_accounts` RENAME COLUMN `wake` TO `job_sequence`;
--> statement-breakpoint
ALTER TABLE `social_accounts` RENAME COLUMN `woken_at` TO `scheduled_at`;
--> statement-breakpoint
ALTER TABLE `social_publications` RENAME COLUMN `wake` TO `row_version`;
--> statement-breakpoint
ALTER TABLE `social_publications` RENAME COLUMN `tries` TO `failure_count`;
--> statement-breakpoint
ALTER TABLE `social_remote_states` RENAME COLUMN `progress` TO `remote_state`;
--> statement-breakpoint
ALTER TABLE `social_late_writes` RENAME COLUMN `evidence` TO `late_write`;
--> statement-breakpoint
ALTER TABLE `social_media_groups` RENAME COLUMN `place_of` TO `blocking_message_id`;
--> statement-breakpoint
ALTER TABLE `alerts` RENAME COLUMN `told_state` TO `notified_state`;
--> statement-breakpoint
ALTER TABLE `tg_poll_bots` RENAME COLUMN `refused_login` TO `rejected_credentials`;
--> statement-breakpoint
DROP INDEX `social_progress_publication_id_unique`;
--> statement-breakpoint
CREATE UNIQUE INDEX `social_remote_states_publication_id_unique` ON `social_remote_states` (`publication_id`);
--> statement-breakpoint
DROP INDEX `social_evidence_due`;
--> statement-breakpoint
CREATE INDEX `social_late_writes_due` ON `social_late_writes` (`account_id`,`due_at`);
--> statement-breakpoint
CREATE TRIGGER social_status_counts_insert AFTER INSERT ON social_publications WHEN new.status <> 'waiting' BEGIN
	INSERT INTO social_status_counts VALUES (new.account_id, new.status, new.changed_at / 3600000, 1)
		ON CONFLICT DO UPDATE SET count = count + 1;
END;
--> statement-breakpoint
CREATE TRIGGER social_status_counts_delete AFTER DELETE ON social_publications BEGIN
	UPDATE social_status_counts SET count = count - 1
		WHERE account_id = old.account_id AND status = old.status AND hour = old.changed_at / 3600000;
	DELETE FROM social_status_counts
		WHERE account_id = old.account_id AND status = old.status AND hour = old.changed_at / 3600000 AND count = 0;
END;
--> statement-breakpoint
CREATE TRIGGER social_status_counts_enter AFTER UPDATE OF account_id, status, changed_at ON social_publications
WHEN new.status <> 'waiting' BEGIN
	INSERT INTO social_status_counts VALUES (new.account_id, new.status, new.changed_at / 3600000, 1)
		ON CONFLICT DO UPDATE SET count = count + 1;
END;
--> statement-breakpoint
CREATE TRIGGER social_status_counts_leave AFTER UPDATE OF account_id, status, changed_at ON social_publications
WHEN old.status <> 'waiting' BEGIN
	UPDATE social_status_counts SET count = count - 1
		WHERE account_id = old.account_id AND status = old.status AND hour = old.changed_at / 3600000;
	DELETE FROM social_status_counts
		WHERE account_id = old.account_id AND status = old.status AND hour = old.changed_at / 3600000 AND count = 0;
END;
