CREATE TABLE `alert_marks` (
	`name` text PRIMARY KEY NOT NULL,
	`value` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `alerts` (
	`kind` text NOT NULL,
	`subject` text NOT NULL,
	`state` text,
	`told_state` text,
	`headline` text,
	`detail` text NOT NULL,
	`due_at` integer,
	PRIMARY KEY(`kind`, `subject`)
);
--> statement-breakpoint
CREATE INDEX `alerts_due` ON `alerts` (`due_at`) WHERE "alerts"."due_at" is not null;--> statement-breakpoint
CREATE TABLE `store_identity` (
	`id` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `leases` (
	`name` text PRIMARY KEY NOT NULL,
	`owner` text,
	`fence` integer NOT NULL,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `tg_poll_bots` (
	`bot_id` integer PRIMARY KEY NOT NULL,
	`next_offset` integer,
	`drained_at` integer NOT NULL,
	`last_success_at` integer,
	`last_error` text,
	`failures` integer NOT NULL,
	`retry_at` integer NOT NULL,
	`limited_until` integer NOT NULL,
	`conflicts` integer NOT NULL,
	`last_conflict_at` integer NOT NULL,
	`pause` text,
	`pause_reason` text,
	`refused_login` text,
	`total_runs` integer NOT NULL,
	`total_failures` integer NOT NULL,
	`total_updates` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `tg_poll_schedule_claims` (
	`bot_id` integer PRIMARY KEY NOT NULL,
	`schedule` text,
	`run_id` integer NOT NULL,
	`fence` integer NOT NULL,
	`listening_since` integer
);
--> statement-breakpoint
CREATE TABLE `tg_poll_gaps` (
	`id` integer PRIMARY KEY NOT NULL,
	`bot_id` integer NOT NULL,
	`started_at` integer NOT NULL,
	`ended_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `tg_poll_runs` (
	`id` integer PRIMARY KEY NOT NULL,
	`bot_id` integer NOT NULL,
	`schedule` text,
	`owner` text NOT NULL,
	`status` text NOT NULL,
	`started_at` integer NOT NULL,
	`finished_at` integer,
	`updates` integer DEFAULT 0 NOT NULL,
	`error` text,
	`hooks` text
);
--> statement-breakpoint
CREATE TABLE `tg_poll_schedules` (
	`name` text PRIMARY KEY NOT NULL,
	`enabled` integer NOT NULL,
	`interval_seconds` real NOT NULL,
	`timeout_seconds` integer NOT NULL,
	`batch_limit` integer NOT NULL,
	`allowed_updates` text,
	`hook_names` text,
	`source` text NOT NULL,
	`last_run_at` integer,
	`next_run_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `social_account_names` (
	`name` text PRIMARY KEY NOT NULL,
	`account_id` integer NOT NULL,
	`credentials` text NOT NULL,
	`since` integer NOT NULL,
	FOREIGN KEY (`account_id`) REFERENCES `social_accounts`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `social_accounts` (
	`id` integer PRIMARY KEY NOT NULL,
	`provider` text NOT NULL,
	`name` text NOT NULL,
	`remote_id` text,
	`handle` text,
	`paused_by` text,
	`pause_reason` text,
	`refused_credentials` text,
	`rest_until` integer DEFAULT 0 NOT NULL,
	`rest_kind` text,
	`rest_reason` text,
	`outages` integer DEFAULT 0 NOT NULL,
	`budget` real,
	`spent_day` integer DEFAULT 0 NOT NULL,
	`spent_dollars` real DEFAULT 0 NOT NULL,
	`sequence` integer DEFAULT 0 NOT NULL,
	`wake` integer DEFAULT 0 NOT NULL,
	`woken_at` integer,
	`job_id` text,
	`rate_limit_waits` integer DEFAULT 0 NOT NULL,
	`lost_leases` integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `social_accounts_remote` ON `social_accounts` (`provider`,`remote_id`);--> statement-breakpoint
CREATE TABLE `social_evidence` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`publication_id` integer NOT NULL,
	`account_id` integer NOT NULL,
	`due_at` integer NOT NULL,
	`evidence` text NOT NULL,
	FOREIGN KEY (`publication_id`) REFERENCES `social_publications`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`account_id`) REFERENCES `social_accounts`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `social_evidence_due` ON `social_evidence` (`account_id`,`due_at`);--> statement-breakpoint
CREATE TABLE `social_logins` (
	`credentials` text PRIMARY KEY NOT NULL,
	`login` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `social_media_groups` (
	`chat_id` integer NOT NULL,
	`media_group_id` text NOT NULL,
	`place_of` integer,
	`last_part_at` integer NOT NULL,
	`due_at` integer NOT NULL,
	`only_edits` integer NOT NULL,
	`requests` text NOT NULL,
	PRIMARY KEY(`chat_id`, `media_group_id`)
);
--> statement-breakpoint
CREATE TABLE `social_progress` (
	`id` integer PRIMARY KEY NOT NULL,
	`publication_id` integer NOT NULL,
	`progress` text NOT NULL,
	FOREIGN KEY (`publication_id`) REFERENCES `social_publications`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `social_progress_publication_id_unique` ON `social_progress` (`publication_id`);--> statement-breakpoint
CREATE TABLE `social_publications` (
	`id` integer PRIMARY KEY NOT NULL,
	`source_id` integer NOT NULL,
	`account_id` integer NOT NULL,
	`chat_id` integer NOT NULL,
	`message_id` integer NOT NULL,
	`status` text NOT NULL,
	`reason` text,
	`cause` text,
	`intent` text NOT NULL,
	`retraction` text,
	`track` text NOT NULL,
	`revision` integer NOT NULL,
	`content_hash` text NOT NULL,
	`wake` integer DEFAULT 0 NOT NULL,
	`due_at` integer NOT NULL,
	`tries` integer NOT NULL,
	`waiting_since` integer,
	`media_required` integer,
	`backdate` integer,
	`created_at` integer NOT NULL,
	`changed_at` integer NOT NULL,
	FOREIGN KEY (`source_id`) REFERENCES `social_sources`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`account_id`) REFERENCES `social_accounts`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `social_publications_key` ON `social_publications` (`source_id`,`account_id`);--> statement-breakpoint
CREATE INDEX `social_publications_status` ON `social_publications` (`status`,`changed_at`,`account_id`);--> statement-breakpoint
CREATE INDEX `social_publications_queue` ON `social_publications` (`account_id`,`track`,`chat_id`,`message_id`) WHERE "social_publications"."status" = 'waiting';--> statement-breakpoint
CREATE TABLE `social_publish_attempts` (
	`publication_id` integer PRIMARY KEY NOT NULL,
	`account_id` integer NOT NULL,
	`attempt` text NOT NULL,
	FOREIGN KEY (`publication_id`) REFERENCES `social_publications`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`account_id`) REFERENCES `social_accounts`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `social_remote_ids` (
	`account_id` integer NOT NULL,
	`remote_id` text NOT NULL,
	`publication_id` integer NOT NULL,
	PRIMARY KEY(`remote_id`, `account_id`),
	FOREIGN KEY (`account_id`) REFERENCES `social_accounts`(`id`) ON UPDATE no action ON DELETE no action,
	FOREIGN KEY (`publication_id`) REFERENCES `social_publications`(`id`) ON UPDATE no action ON DELETE no action
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `social_routes` (
	`selector` text NOT NULL,
	`account_id` integer NOT NULL,
	`chat_id` integer,
	`started_at` integer NOT NULL,
	PRIMARY KEY(`selector`, `account_id`),
	FOREIGN KEY (`account_id`) REFERENCES `social_accounts`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE INDEX `social_routes_chat` ON `social_routes` (`chat_id`);--> statement-breakpoint
CREATE TABLE `social_sources` (
	`id` integer PRIMARY KEY NOT NULL,
	`key` text NOT NULL,
	`chat_id` integer NOT NULL,
	`message_id` integer NOT NULL,
	`reply_to_key` text,
	`version` text,
	`content_hash` text NOT NULL,
	`post` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `social_sources_key_unique` ON `social_sources` (`key`);--> statement-breakpoint
CREATE TABLE `social_tallies` (
	`account_id` integer NOT NULL,
	`status` text NOT NULL,
	`hour` integer NOT NULL,
	`count` integer NOT NULL,
	PRIMARY KEY(`account_id`, `status`, `hour`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `tg_callbacks` (
	`id` text PRIMARY KEY NOT NULL,
	`user_id` integer NOT NULL,
	`chat_id` integer,
	`message_id` integer,
	`data` text,
	`received_at` integer NOT NULL,
	`payload` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `tg_chats` (
	`id` integer PRIMARY KEY NOT NULL,
	`type` text NOT NULL,
	`title` text,
	`username` text,
	`date` integer NOT NULL,
	`migrated_to_chat_id` integer,
	`message_count` integer DEFAULT 0 NOT NULL,
	`last_message_date` integer DEFAULT 0 NOT NULL,
	`payload` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `tg_chats_username` ON `tg_chats` (`username`,`date`) WHERE "tg_chats"."username" is not null;--> statement-breakpoint
CREATE TABLE `tg_inbox` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`bot_id` integer,
	`chat_id` integer NOT NULL,
	`media_group_id` text,
	`source` text NOT NULL,
	`mirror` text,
	`received_at` integer NOT NULL,
	`error` text,
	`payload` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `tg_inbox_waiting` ON `tg_inbox` (`chat_id`) WHERE "tg_inbox"."error" is null;--> statement-breakpoint
CREATE INDEX `tg_inbox_parked` ON `tg_inbox` (`id`) WHERE "tg_inbox"."error" is not null;--> statement-breakpoint
CREATE TABLE `tg_message_entities` (
	`message_row` integer NOT NULL,
	`position` integer NOT NULL,
	`type` text NOT NULL,
	`offset` integer NOT NULL,
	`length` integer NOT NULL,
	`text` text NOT NULL,
	`url` text,
	PRIMARY KEY(`message_row`, `position`),
	FOREIGN KEY (`message_row`) REFERENCES `tg_messages`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `tg_message_media` (
	`message_row` integer NOT NULL,
	`position` integer NOT NULL,
	`kind` text NOT NULL,
	`file_key` text NOT NULL,
	`file_id` text,
	`mime_type` text,
	`file_name` text,
	`size` integer,
	`width` integer,
	`height` integer,
	`duration_seconds` integer,
	`omission` text,
	`quota_bytes` integer NOT NULL,
	`local_path` text,
	`bytes` blob,
	PRIMARY KEY(`message_row`, `position`),
	FOREIGN KEY (`message_row`) REFERENCES `tg_messages`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `tg_message_media_kept` ON `tg_message_media` (`file_key`) WHERE "tg_message_media"."omission" is null;--> statement-breakpoint
CREATE INDEX `tg_message_media_quota` ON `tg_message_media` (`quota_bytes`) WHERE "tg_message_media"."quota_bytes" > 0;--> statement-breakpoint
CREATE TABLE `tg_messages` (
	`id` integer PRIMARY KEY NOT NULL,
	`chat_id` integer NOT NULL,
	`message_id` integer NOT NULL,
	`scope` text NOT NULL,
	`version` text NOT NULL,
	`date` integer NOT NULL,
	`edit_date` integer,
	`sender_id` integer,
	`media_group_id` text,
	`deleted_at` integer,
	`text` text,
	`payload` text NOT NULL,
	FOREIGN KEY (`chat_id`) REFERENCES `tg_chats`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE UNIQUE INDEX `tg_messages_key` ON `tg_messages` (`chat_id`,`scope`,`message_id`);--> statement-breakpoint
CREATE INDEX `tg_messages_album` ON `tg_messages` (`chat_id`,`media_group_id`,`message_id`) WHERE "tg_messages"."media_group_id" is not null;--> statement-breakpoint
CREATE TABLE `tg_reactions` (
	`chat_id` integer NOT NULL,
	`message_id` integer NOT NULL,
	`actor_id` integer NOT NULL,
	`version` text NOT NULL,
	`date` integer NOT NULL,
	`reactions` text NOT NULL,
	PRIMARY KEY(`chat_id`, `message_id`, `actor_id`)
);
--> statement-breakpoint
CREATE TABLE `tg_updates` (
	`id` integer PRIMARY KEY NOT NULL,
	`bot_id` integer,
	`update_id` integer,
	`digest` text NOT NULL,
	`kind` text NOT NULL,
	`chat_id` integer,
	`message_id` integer,
	`source` text NOT NULL,
	`received_at` integer NOT NULL,
	`payload` text NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `tg_updates_identity` ON `tg_updates` (`update_id`,`digest`);--> statement-breakpoint
CREATE INDEX `tg_updates_chat` ON `tg_updates` (`chat_id`);--> statement-breakpoint
CREATE INDEX `tg_updates_kind` ON `tg_updates` (`kind`);--> statement-breakpoint
CREATE INDEX `tg_updates_message` ON `tg_updates` (`chat_id`,`message_id`) WHERE "tg_updates"."message_id" is not null;--> statement-breakpoint
CREATE TABLE `tg_users` (
	`id` integer PRIMARY KEY NOT NULL,
	`name` text,
	`username` text,
	`date` integer NOT NULL,
	`payload` text NOT NULL
);
--> statement-breakpoint
CREATE INDEX `tg_users_username` ON `tg_users` (`username`,`date`) WHERE "tg_users"."username" is not null;