-- The command that resolves a cause is now appended when the reason is displayed.
UPDATE social_publications
SET reason = replace(
  replace(reason, ' Look at the account, then settle it with `tgmirror publications resolve`.', ''),
  ' `tgmirror publications release` sends all such posts.',
  ''
)
WHERE status = 'held' AND cause IN ('unknown', 'restored', 'max-age');
--> statement-breakpoint
-- `waiting_since` is now null wherever `max_age_seconds` does not apply.
UPDATE social_publications SET waiting_since = NULL WHERE status = 'waiting' AND track = 'upkeep';
