-- What all dialects share. A name after a colon is a variable of the routine that includes the query.
-- Times are microseconds since 1970, by the database's clock.

-- name: createJournal
-- A row is one change, or with no table_name the end of an attempt. An attempt is named by when it
-- began. A shadow's changes have negative ids, which cannot collide with replicated ones. A change
-- has its message's key if the router had listed that in time. For an insert, `given` is a JSON list
-- of the serial columns whose values the job did not draw.
CREATE TABLE IF NOT EXISTS turnout_journal (
  id ${serialKey},
  message VARCHAR(16) NOT NULL,
  attempt BIGINT NOT NULL,
  written_at BIGINT NOT NULL,
  table_name VARCHAR(255),
  old_row ${document},
  new_row ${document},
  outcome VARCHAR(16),
  changes INTEGER,
  last_change BIGINT,
  problem VARCHAR(32),
  calls ${longText},
  key_hash VARCHAR(16),
  given ${longText},
  UNIQUE (message, id),
  UNIQUE (key_hash, id)
)${tableOptions}

-- name: createMessages
-- The router lists each message's key, and why it wants it recorded: 1 if mirrored, plus 2 if sampled.
CREATE TABLE IF NOT EXISTS turnout_messages (
  id ${serialKey},
  message VARCHAR(16) NOT NULL UNIQUE,
  route VARCHAR(80) NOT NULL,
  key_hash VARCHAR(16) NOT NULL,
  job_type VARCHAR(255) NOT NULL,
  side VARCHAR(16) NOT NULL,
  purpose SMALLINT NOT NULL,
  written_at BIGINT NOT NULL,
  UNIQUE (key_hash, id),
  UNIQUE (purpose, id)
)${tableOptions}

-- name: createRoutes
-- Marking stops at the journal id mark_until, which only a running router moves on. The router also
-- keeps `ignored` current: the route's capture.ignore as JSON, or null if that is empty.
CREATE TABLE IF NOT EXISTS turnout_routes (
  route VARCHAR(80) PRIMARY KEY,
  named_tables ${longText},
  rewinds_in_production SMALLINT NOT NULL,
  installed_at BIGINT NOT NULL,
  marks_unlisted SMALLINT NOT NULL,
  mark_until BIGINT NOT NULL,
  listed_until BIGINT NOT NULL,
  ignored ${longText}
)${tableOptions}

-- name: createTables
CREATE TABLE IF NOT EXISTS turnout_tables (
  table_name VARCHAR(255) PRIMARY KEY,
  json_fields ${longText} NOT NULL,
  id_columns ${longText} NOT NULL,
  signature VARCHAR(16) NOT NULL
)${tableOptions}

-- name: lastEntry
SELECT COALESCE(MAX(id), 0) FROM turnout_journal

-- name: marks
-- 1 if the attempt is to be recorded. Legacy may get a message before the router has listed it.
SELECT CASE WHEN (${lastEntry}) >= r.mark_until THEN 0
  ELSE COALESCE(
    (SELECT SIGN(m.purpose) FROM turnout_messages m WHERE m.message = :message),
    r.marks_unlisted) END
FROM turnout_routes r WHERE r.route = :route

-- name: judgedAttempt
-- The attempt that a shadow repeats: the first that was final, or else the last of unknown outcome.
SELECT e.attempt, e.written_at, COALESCE(e.last_change, e.id),
  CASE WHEN e.problem IS NOT NULL THEN e.problem
    WHEN e.outcome = 'retry' THEN 'unfinished'
    WHEN e.attempt < r.installed_at THEN 'reinstalled'
    WHEN e.changes <> (
      SELECT COUNT(*) FROM turnout_journal c
      WHERE c.message = e.message AND c.attempt = e.attempt AND c.table_name IS NOT NULL)
    THEN 'not_recorded'
    -- For NOT EXISTS, MariaDB may read the whole journal.
    WHEN (
      SELECT COUNT(*) FROM turnout_journal c
      WHERE c.message = :message AND c.id < e.id AND c.attempt <> e.attempt AND (
        SELECT COUNT(*) FROM turnout_journal x
        WHERE x.message = :message AND x.attempt = c.attempt AND x.table_name IS NULL) = 0) > 0
    THEN 'interrupted' END,
  CASE WHEN e.outcome = 'unknown' THEN (
    SELECT COUNT(*) FROM turnout_journal x WHERE x.message = e.message AND x.table_name IS NULL) END,
  m.key_hash,
  -- A message that ran before it was listed has no key in the journal, and was routed at most shortly before.
  COALESCE((SELECT k.id FROM turnout_messages k WHERE k.key_hash = m.key_hash AND k.id <= m.id
    ORDER BY k.id DESC LIMIT 1 OFFSET 32), 0),
  r.listed_until, r.ignored
FROM turnout_journal e
JOIN turnout_routes r ON r.route = :route
LEFT JOIN turnout_messages m ON m.message = e.message
WHERE e.message = :message AND e.table_name IS NULL
ORDER BY CASE e.outcome WHEN 'retry' THEN 2 WHEN 'unknown' THEN 1 ELSE 0 END,
  CASE e.outcome WHEN 'unknown' THEN -e.id ELSE e.id END
LIMIT 1

-- name: ownChanges
FROM turnout_journal j WHERE j.message = :message AND j.attempt = :attempt AND j.table_name IS NOT NULL

-- name: entriesToUndo
-- Newest first, and the attempt's own changes last, so that its rows end as it saw them. Messages
-- too new to be listed are undone as well, since they may have its key.
SELECT e.id FROM (
  SELECT j.id, j.message = :message AND j.attempt = :attempt AS own,
    MAX(j.id) OVER (PARTITION BY j.message, j.attempt) AS last_change
  FROM (
    SELECT :message AS message
    UNION SELECT r.message FROM (
      SELECT c.message FROM turnout_journal c
      WHERE c.key_hash = :key_hash AND c.id > :last_change LIMIT ${mostUndone}) r
    UNION SELECT k.message FROM (
      SELECT m.message FROM turnout_messages m
      WHERE m.key_hash = :key_hash AND m.id >= :first_listed AND (
        SELECT MAX(c.id) FROM turnout_journal c WHERE c.message = m.message) > :last_change
      LIMIT ${mostUndone}) k
    UNION SELECT u.message FROM (
      SELECT c.message FROM turnout_journal c
      WHERE c.id > :listed_until AND c.id > :last_change ORDER BY c.id DESC LIMIT 2000) u
    WHERE (SELECT m.id FROM turnout_messages m WHERE m.message = u.message) IS NULL
  ) related ${joinInOrder} turnout_journal j
  WHERE j.message = related.message AND j.table_name IS NOT NULL
) e
WHERE e.last_change >= :last_change ORDER BY e.own, e.id DESC LIMIT ${mostUndone}

-- name: overlapped
-- Whether the key's other messages changed rows during the attempt. Ask only if it locked no row.
SELECT COUNT(*) > 0 FROM (
  SELECT m.message FROM turnout_messages m
  WHERE m.key_hash = :key_hash AND m.id >= :first_listed ORDER BY m.id LIMIT 96
) near ${joinInOrder} turnout_journal j
WHERE j.message = near.message AND j.message <> :message AND j.changes > 0
  AND j.attempt <= :ended AND j.written_at >= :attempt

-- name: mayRewind
SELECT CASE WHEN ${isProduction} THEN r.rewinds_in_production ELSE 1 END
FROM turnout_routes r WHERE r.route = :route
