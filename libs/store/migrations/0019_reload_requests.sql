CREATE TABLE `process_configurations` (
	`name` text PRIMARY KEY NOT NULL,
	`report` text NOT NULL,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `reload_requests` (
	`id` integer PRIMARY KEY NOT NULL,
	`generation` integer NOT NULL
);
