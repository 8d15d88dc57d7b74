CREATE TABLE `deletion_bot_reactions` (
	`chat_id` integer NOT NULL,
	`message_id` integer NOT NULL,
	PRIMARY KEY(`chat_id`, `message_id`)
);
--> statement-breakpoint
CREATE TABLE `deletion_chats` (
	`chat_id` integer PRIMARY KEY NOT NULL,
	`found_at` integer,
	`problem` text,
	`detail` text
);
--> statement-breakpoint
CREATE TABLE `deletion_prober` (
	`id` integer PRIMARY KEY NOT NULL,
	`paced_until` integer NOT NULL,
	`backoff_until` integer NOT NULL,
	`failure` text,
	`failing_since` integer
);
--> statement-breakpoint
CREATE TABLE `deletion_probes` (
	`source_id` integer PRIMARY KEY NOT NULL,
	`chat_id` integer NOT NULL,
	`state` text NOT NULL,
	`due_at` integer,
	`probed_at` integer,
	`found_at` integer,
	`missing_since` integer,
	`doubt` text,
	`decided_at` integer,
	`alert_at` integer,
	FOREIGN KEY (`source_id`) REFERENCES `social_sources`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `deletion_probes_due` ON `deletion_probes` (`due_at`) WHERE "deletion_probes"."due_at" is not null;--> statement-breakpoint
CREATE INDEX `deletion_probes_scheduled` ON `deletion_probes` (`source_id`,`due_at`,`chat_id`) WHERE "deletion_probes"."due_at" is not null;--> statement-breakpoint
CREATE INDEX `deletion_probes_missing` ON `deletion_probes` (`chat_id`,`missing_since`) WHERE "deletion_probes"."missing_since" is not null;--> statement-breakpoint
CREATE INDEX `deletion_probes_open` ON `deletion_probes` (`state`) WHERE "deletion_probes"."state" in ('missing', 'suspected');--> statement-breakpoint
CREATE INDEX `deletion_probes_alert` ON `deletion_probes` (`alert_at`) WHERE "deletion_probes"."alert_at" is not null;--> statement-breakpoint
-- The probe starts after the highest source id that has a row. Earlier posts may have unrecorded reactions of the bot.
INSERT INTO `deletion_probes` (`source_id`, `chat_id`, `state`)
SELECT `id`, `chat_id`, 'watched' FROM `social_sources` ORDER BY `id` DESC LIMIT 1;
