CREATE TRIGGER social_tallies_insert AFTER INSERT ON social_publications BEGIN
	INSERT INTO social_tallies VALUES (new.account_id, new.status, new.changed_at / 3600000, 1)
		ON CONFLICT DO UPDATE SET count = count + 1;
END;
--> statement-breakpoint
CREATE TRIGGER social_tallies_delete AFTER DELETE ON social_publications BEGIN
	UPDATE social_tallies SET count = count - 1
		WHERE account_id = old.account_id AND status = old.status AND hour = old.changed_at / 3600000;
	DELETE FROM social_tallies
		WHERE account_id = old.account_id AND status = old.status AND hour = old.changed_at / 3600000 AND count = 0;
END;
--> statement-breakpoint
CREATE TRIGGER social_tallies_update AFTER UPDATE OF account_id, status, changed_at ON social_publications
WHEN (old.account_id, old.status, old.changed_at) <> (new.account_id, new.status, new.changed_at) BEGIN
	INSERT INTO social_tallies VALUES (new.account_id, new.status, new.changed_at / 3600000, 1)
		ON CONFLICT DO UPDATE SET count = count + 1;
	UPDATE social_tallies SET count = count - 1
		WHERE account_id = old.account_id AND status = old.status AND hour = old.changed_at / 3600000;
	DELETE FROM social_tallies
		WHERE account_id = old.account_id AND status = old.status AND hour = old.changed_at / 3600000 AND count = 0;
END;
