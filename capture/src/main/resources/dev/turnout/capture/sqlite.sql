-- SQLite has no routines, so SqliteSession does their work. It has one writer at a time, whose
-- transaction is marked by a row in turnout_mark that is deleted before the commit.

-- name: serialKey
INTEGER PRIMARY KEY AUTOINCREMENT
-- name: document
TEXT
-- name: longText
TEXT
-- name: tableOptions
-- name: joinInOrder
CROSS JOIN
-- name: now
CAST((julianday('now') - 2440587.5) * 86400000000 AS INTEGER)
-- name: onConflict
ON CONFLICT (message) DO UPDATE SET side = excluded.side, purpose = purpose | excluded.purpose
-- name: limitInstallWaits
PRAGMA busy_timeout = 5000

-- name: isRowId
c.pk = 1 AND UPPER(c.type) = 'INTEGER' AND NOT EXISTS (SELECT 1 FROM pragma_table_info(t.name) WHERE pk > 1)

-- name: columns
SELECT t.name, '`' || REPLACE(t.name, '`', '``') || '`', TRUE,
  EXISTS (SELECT 1 FROM sqlite_master g
    WHERE g.type = 'trigger' AND g.tbl_name = t.name AND g.name NOT GLOB 'turnout_*'),
  c.name, c.type, NULL, c.pk > 0, c.hidden > 0, FALSE,
  ${isRowId} AND NOT EXISTS (SELECT 1 FROM pragma_foreign_key_list(t.name) WHERE "from" = c.name),
  c."notnull", IIF(${isRowId}, '[]', NULL)
FROM sqlite_master t, pragma_table_xinfo(t.name) c
WHERE t.type = 'table' AND t.name NOT GLOB 'sqlite_*' AND t.sql NOT LIKE 'CREATE VIRTUAL%'
ORDER BY t.name, c.cid

-- name: installedTriggers
SELECT '`' || REPLACE(tbl_name, '`', '``') || '`', name, TRUE
FROM sqlite_master WHERE type = 'trigger' AND name GLOB 'turnout_*'

-- name: installedRoutines
SELECT name FROM sqlite_master WHERE name IN ('turnout_mark', 'turnout_given')

-- name: turnout_mark
CREATE TABLE IF NOT EXISTS turnout_mark (message TEXT NOT NULL, attempt INTEGER NOT NULL)

-- name: turnout_given
-- The id with which each table's last recorded row came, before SQLite drew one.
CREATE TABLE IF NOT EXISTS turnout_given (table_name TEXT NOT NULL, id INTEGER)

-- name: noteInsert
CREATE TRIGGER ${triggerName} BEFORE INSERT ON ${table} WHEN EXISTS (SELECT 1 FROM turnout_mark)
BEGIN
  DELETE FROM turnout_given WHERE table_name = ${name};
  INSERT INTO turnout_given VALUES (${name}, ${id});
END

-- name: givenId
(SELECT ${columns} FROM turnout_given g WHERE g.table_name = ${name} AND g.id = ${id})

-- name: trigger
CREATE TRIGGER ${triggerName} ${event} ON ${table} WHEN EXISTS (SELECT 1 FROM turnout_mark)
BEGIN
  INSERT INTO turnout_journal (message, attempt, written_at, table_name, old_row, new_row, given, key_hash)
  SELECT m.message, m.attempt, ${now}, ${name}, ${oldRow}, ${newRow}, ${given},
    (SELECT k.key_hash FROM turnout_messages k WHERE k.message = m.message) FROM turnout_mark m
  WHERE (SELECT COUNT(*) FROM turnout_journal j WHERE j.message = m.message AND j.attempt = m.attempt) <= ${mostRows};
END
