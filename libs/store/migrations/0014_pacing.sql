ALTER TABLE `social_accounts` ADD `next_live_at` integer DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE `social_accounts` ADD `next_backfill_at` integer DEFAULT 0 NOT NULL;