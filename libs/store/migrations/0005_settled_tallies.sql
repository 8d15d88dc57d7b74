DROP TRIGGER social_tallies_insert;
--> statement-breakpoint
DROP TRIGGER social_tallies_update;
--> statement-breakpoint
DELETE FROM social_tallies WHERE status = 'waiting';
--> statement-breakpoint
CREATE TRIGGER social_tallies_insert AFTER INSERT ON social_publications WHEN new.status <> 'waiting' BEGIN
	INSERT INTO social_tallies VALUES (new.account_id, new.status, new.changed_at / 3600000, 1)
		ON CONFLICT DO UPDATE SET count = count + 1;
END;
--> statement-breakpoint
CREATE TRIGGER social_tallies_enter AFTER UPDATE OF account_id, status, changed_at ON social_publications
WHEN new.status <> 'waiting' BEGIN
	INSERT INTO social_tallies VALUES (new.account_id, new.status, new.changed_at / 3600000, 1)
		ON CONFLICT DO UPDATE SET count = count + 1;
END;
--> statement-breakpoint
CREATE TRIGGER social_tallies_leave AFTER UPDATE OF account_id, status, changed_at ON social_publications
WHEN old.status <> 'waiting' BEGIN
	UPDATE social_tallies SET count = count - 1
		WHERE account_id = old.account_id AND status = old.status AND hour = old.changed_at / 3600000;
	DELETE FROM social_tallies
		WHERE account_id = old.account_id AND status = old.status AND hour = old.changed_at / 3600000 AND count = 0;
END;
