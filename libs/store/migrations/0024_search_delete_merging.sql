-- FTS5 rewrites a level of the index once this percentage of its rows is deleted. At the default of 10, removing a
-- message costs the rewriting of nine others.
INSERT INTO tg_search (tg_search, rank) VALUES ('deletemerge', 50);
