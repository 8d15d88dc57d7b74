CREATE TABLE `event_outbox` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`subscription_id` integer NOT NULL,
	`message_key` text NOT NULL,
	`type` text NOT NULL,
	`subject` integer NOT NULL,
	`created_at` integer NOT NULL,
	`due_at` integer DEFAULT 0 NOT NULL,
	`failure_count` integer DEFAULT 0 NOT NULL,
	`account_id` integer NOT NULL,
	`reason` text,
	`chat_id` integer,
	`message_id` integer,
	`previous_status` text,
	`cause` text,
	`revision` integer,
	`remote_state` text,
	FOREIGN KEY (`subscription_id`) REFERENCES `event_subscriptions`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `event_outbox_order` ON `event_outbox` (`subscription_id`);--> statement-breakpoint
CREATE INDEX `event_outbox_subject` ON `event_outbox` (`subscription_id`,`subject`);--> statement-breakpoint
CREATE TABLE `event_subscriptions` (
	`id` integer PRIMARY KEY AUTOINCREMENT NOT NULL,
	`key` text NOT NULL,
	`types` text NOT NULL,
	`expires_at` integer,
	`failure_count` integer DEFAULT 0 NOT NULL,
	`failing_since` integer,
	`retry_at` integer DEFAULT 0 NOT NULL,
	`last_error` text,
	`dropped_count` integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `event_subscriptions_key_unique` ON `event_subscriptions` (`key`);
--> statement-breakpoint
CREATE TRIGGER event_outbox_planned AFTER INSERT ON social_publications BEGIN
	INSERT INTO event_outbox (subscription_id, message_key, type, subject, created_at, account_id, reason, chat_id,
		message_id, cause, revision)
	SELECT id, hex(randomblob(12)), 'publication.' || new.status, new.id, new.changed_at, new.account_id, new.reason,
		new.chat_id, new.message_id, new.cause, new.revision
	FROM event_subscriptions WHERE instr(types, 'publication.' || new.status);
END;
--> statement-breakpoint
CREATE TRIGGER event_outbox_status AFTER UPDATE OF status ON social_publications WHEN new.status <> old.status BEGIN
	INSERT INTO event_outbox (subscription_id, message_key, type, subject, created_at, account_id, reason, chat_id,
		message_id, cause, revision, previous_status, remote_state)
	SELECT id, hex(randomblob(12)), 'publication.' || new.status, new.id, new.changed_at, new.account_id, new.reason,
		new.chat_id, new.message_id, new.cause, new.revision, old.status,
		(SELECT remote_state FROM social_remote_states WHERE publication_id = new.id)
	FROM event_subscriptions WHERE instr(types, 'publication.' || new.status);
END;
--> statement-breakpoint
CREATE TRIGGER event_outbox_pause AFTER UPDATE OF paused_by ON social_accounts
WHEN (new.paused_by IS NULL) <> (old.paused_by IS NULL) BEGIN
	INSERT INTO event_outbox (subscription_id, message_key, type, subject, created_at, account_id, reason)
	SELECT id, hex(randomblob(12)), iif(new.paused_by IS NULL, 'account.resumed', 'account.paused'), -new.id,
		round(unixepoch('subsec') * 1000), new.id, new.pause_reason
	FROM event_subscriptions WHERE instr(types, iif(new.paused_by IS NULL, 'account.resumed', 'account.paused'));
END;
