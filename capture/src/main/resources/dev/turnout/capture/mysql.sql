-- A session is marked by the variables @turnout_message and @turnout_attempt.
-- Queries of the journal are SELECT ... INTO or cursors, since a subquery of any other statement takes locks.

-- name: serialKey
BIGINT AUTO_INCREMENT PRIMARY KEY
-- name: document
LONGTEXT
-- name: longText
LONGTEXT
-- name: tableOptions
ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin
-- name: text
CHARACTER SET utf8mb4 COLLATE utf8mb4_bin
-- name: joinInOrder
STRAIGHT_JOIN
-- name: now
TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))
-- name: onConflict
ON DUPLICATE KEY UPDATE side = VALUES(side), purpose = purpose | VALUES(purpose)
-- name: holdIdentity
SELECT GET_LOCK(SHA2(CONCAT(DATABASE(), ?), 224), 0)
-- name: limitInstallWaits
SET SESSION lock_wait_timeout = 1

-- name: columns
SELECT c.table_name, CONCAT('`', REPLACE(c.table_name, '`', '``'), '`'),
  BINARY c.table_name IN (SELECT BINARY t.table_name FROM information_schema.tables t
    WHERE t.table_schema = DATABASE() AND t.engine = 'InnoDB'),
  BINARY c.table_name IN (SELECT BINARY g.event_object_table FROM information_schema.triggers g
    WHERE g.event_object_schema = DATABASE() AND g.trigger_name NOT LIKE 'turnout\_%'),
  c.column_name, c.column_type, c.collation_name, c.column_key = 'PRI',
  c.extra LIKE '%VIRTUAL GENERATED%' OR c.extra LIKE '%STORED GENERATED%', FALSE,
  (c.extra LIKE '%auto_increment%' OR COALESCE(c.column_default REGEXP '(uuid|uuid_v.|nextval|rand)[(]', FALSE))
    AND BINARY CONCAT(c.table_name, '.', c.column_name) NOT IN (
      SELECT BINARY CONCAT(k.table_name, '.', k.column_name) FROM information_schema.key_column_usage k
      WHERE k.table_schema = DATABASE() AND k.referenced_table_name IS NOT NULL),
  c.is_nullable = 'NO',
  -- Only a BEFORE trigger sees whether a row came with an id, and with one MariaDB refuses some valid
  -- inserts. LAST_INSERT_ID() cannot tell: a function's draws, or two tables' equal ids, leave it as it was.
  NULL
FROM information_schema.columns c
WHERE c.table_schema = DATABASE() AND BINARY c.table_name IN (
  SELECT BINARY t.table_name FROM information_schema.tables t
  WHERE t.table_schema = DATABASE() AND t.table_type IN ('BASE TABLE', 'SYSTEM VERSIONED'))
ORDER BY BINARY c.table_name, c.ordinal_position

-- name: cascades
SELECT k.referenced_table_name, k.table_name, k.constraint_name, r.delete_rule = 'CASCADE',
  k.column_name, k.referenced_column_name
FROM information_schema.key_column_usage k
JOIN information_schema.referential_constraints r ON r.constraint_schema = DATABASE()
  AND r.table_name = k.table_name AND r.constraint_name = k.constraint_name
WHERE k.table_schema = DATABASE() AND k.referenced_table_schema = DATABASE()
  AND r.delete_rule IN ('CASCADE', 'SET NULL')
ORDER BY k.table_name, k.constraint_name, k.ordinal_position

-- name: setInsertIds
-- The statements that have passed a value to LAST_INSERT_ID, where the server keeps their digests.
SELECT digest_text FROM performance_schema.events_statements_summary_by_digest
WHERE schema_name = DATABASE() AND digest_text REGEXP '^(UPDATE|INSERT|REPLACE) .*LAST_INSERT_ID`? *[(] *[^) ]'

-- name: installedTriggers
SELECT CONCAT('`', REPLACE(event_object_table, '`', '``'), '`'), trigger_name, TRUE
FROM information_schema.triggers WHERE event_object_schema = DATABASE() AND trigger_name LIKE 'turnout\_%'

-- name: installedRoutines
SELECT routine_name FROM information_schema.routines
WHERE routine_schema = DATABASE() AND routine_name LIKE 'turnout\_%'

-- name: trigger
-- It has one test and no variables, which the server sets up for every row of every session.
CREATE TRIGGER ${triggerName} ${event} ON ${table} FOR EACH ROW
IF @turnout_message IS NOT NULL THEN
  BEGIN
    DECLARE EXIT HANDLER FOR SQLEXCEPTION SET @turnout_problem = 'journal_failed';
    DECLARE CONTINUE HANDLER FOR SQLWARNING BEGIN END;
    IF @turnout_problem IS NULL THEN
${body}
    END IF;
  END;
END IF

-- name: journalChange
    IF @turnout_rows >= ${mostRows} OR LENGTH(${old}) > ${mostRowBytes} OR LENGTH(${new}) > ${mostRowBytes} THEN
      SET @turnout_problem = 'too_large';
    ELSE
      INSERT INTO turnout_journal (id, message, attempt, written_at, table_name, old_row, new_row, key_hash)
      VALUES (IF(@turnout_message LIKE 's%', -@turnout_attempt * ${mostRows} - @turnout_rows, NULL),
        @turnout_message, @turnout_attempt, ${now}, ${name}, ${old}, ${new}, @turnout_key);
      SET @turnout_rows = @turnout_rows + 1;
    END IF;

-- name: journalCascade
-- A cascade fires no trigger, so the parent's journals the rows that are about to follow it. Two
-- foreign keys can lead to one row, so @turnout_deleted lists those that are journalled as gone.
    BEGIN
      DECLARE v_old, v_new LONGTEXT ${text};
      DECLARE children CURSOR FOR SELECT ${oldRow}, ${newRow} FROM ${child} WHERE ${follows} LIMIT ${pastMostRows};
      DECLARE EXIT HANDLER FOR NOT FOUND BEGIN END;
      OPEN children;
      each_child: LOOP
        FETCH children INTO v_old, v_new;
        IF ${hasKey} AND LOCATE(SHA2(CONCAT(${name}, v_old), 224), @turnout_deleted) > 0 THEN
          ITERATE each_child;
        ELSEIF v_new IS NULL THEN
          SET @turnout_deleted = CONCAT(@turnout_deleted, SHA2(CONCAT(${name}, v_old), 224));
        END IF;
${journalChange}
      END LOOP;
    END;

-- name: messageOfId
LEFT(SHA2(CONCAT(v_route, _utf8mb4 X'0A', v_id), 256), 16)

-- name: turnout_begin
-- Returns the mark, or null if the attempt is not recorded.
CREATE FUNCTION turnout_begin(v_route VARCHAR(80) ${text}, v_id TEXT ${text}, v_client_pid BIGINT) RETURNS VARCHAR(40) ${text}
READS SQL DATA
BEGIN
  DECLARE v_message VARCHAR(16) ${text} DEFAULT ${messageOfId};
  DECLARE v_marks INTEGER;
  DECLARE EXIT HANDLER FOR SQLEXCEPTION, NOT FOUND RETURN NULL;
  SET @turnout_message = NULL, @turnout_problem = NULL, @turnout_rewound = NULL, @turnout_rows = 0;
  ${marks} INTO v_marks;
  IF v_id IS NULL OR v_marks <> 1 THEN
    RETURN NULL;
  END IF;
  SELECT MAX(m.key_hash) FROM turnout_messages m WHERE m.message = v_message INTO @turnout_key;
  SET @turnout_message = v_message, @turnout_attempt = ${now};
  RETURN CONCAT(v_message, @turnout_attempt);
END

-- name: turnout_finish
-- v_mark is for an attempt whose connection has been closed.
CREATE PROCEDURE turnout_finish(v_outcome VARCHAR(16), v_calls LONGTEXT ${text}, v_problem VARCHAR(32), v_mark VARCHAR(40) ${text})
BEGIN
  DECLARE v_message VARCHAR(16) ${text};
  DECLARE v_attempt, v_changes, v_last_change BIGINT;
  DECLARE v_last_insert BIGINT UNSIGNED DEFAULT LAST_INSERT_ID();
  DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN END;
  IF @turnout_message IS NULL THEN
    SET v_message = LEFT(v_mark, 16), v_attempt = SUBSTRING(v_mark, 17);
  ELSE
    SET v_message = @turnout_message, v_attempt = @turnout_attempt, v_problem = IFNULL(@turnout_problem, v_problem);
  END IF;
  SET @turnout_message = NULL;
  IF v_message NOT LIKE 's%' THEN
    SELECT COUNT(*), MAX(j.id) ${ownChanges} INTO v_changes, v_last_change;
    SET v_problem = IFNULL(v_problem, IF(v_changes >= ${mostRows}, 'too_large', NULL));
    INSERT INTO turnout_journal (message, attempt, written_at, outcome, changes, last_change, problem, calls)
    VALUES (v_message, v_attempt, ${now}, v_outcome, v_changes, v_last_change, v_problem, v_calls);
    DO LAST_INSERT_ID(v_last_insert);
  END IF;
END

-- name: turnout_attempt
CREATE PROCEDURE turnout_attempt(v_route VARCHAR(80) ${text}, v_id TEXT ${text})
BEGIN
  DECLARE v_mark VARCHAR(40);
  IF @turnout_message IS NOT NULL THEN
    CALL turnout_finish('unknown', NULL, NULL, NULL);
  END IF;
  IF v_id IS NOT NULL THEN
    SELECT turnout_begin(v_route, v_id, NULL) INTO v_mark;
  END IF;
END

-- name: turnout_undo
CREATE PROCEDURE turnout_undo(v_step VARCHAR(8), v_table VARCHAR(255) ${text}, v_old LONGTEXT ${text}, v_new LONGTEXT ${text})
SQL SECURITY INVOKER
BEGIN
  DECLARE v_found INTEGER DEFAULT 0;
  CASE v_table
${undoTables}
  -- There may be no table, and a CASE needs a branch.
  WHEN NULL THEN BEGIN END;
  END CASE;
END

-- name: undoTable
  WHEN ${name} THEN
    IF v_old IS NULL AND v_step = 'undo' THEN
      DELETE FROM ${table} WHERE ${isRow} LIMIT 1;
    ELSE
      IF v_new IS NOT NULL AND v_step <> 'lock' THEN
        UPDATE ${table} SET ${assignments} WHERE ${isRow} LIMIT 1;
        SET v_found = ROW_COUNT();
      END IF;
      IF v_new IS NOT NULL AND v_found = 0 THEN
        SELECT COUNT(*) FROM ${table} WHERE ${isRow} FOR UPDATE /*!80000 NOWAIT */ INTO v_found;
      END IF;
      IF v_found = 0 AND v_step = 'undo' THEN
        INSERT INTO ${table} (${columnNames}) VALUES (${oldValues});
      END IF;
    END IF;

-- name: eachEntry
      BEGIN
        DECLARE entries CURSOR FOR ${entries};
        DECLARE EXIT HANDLER FOR NOT FOUND BEGIN END;
        OPEN entries;
        LOOP
          FETCH entries INTO v_entry;
          SELECT j.table_name, j.old_row, j.new_row FROM turnout_journal j WHERE j.id = v_entry
          INTO v_table, v_old, v_new;
          ${action}
        END LOOP;
      END;

-- name: entriesToLock
SELECT j.id ${ownChanges} AND j.old_row IS NOT NULL ORDER BY j.id
-- name: lockAction
SET v_locked = TRUE; CALL turnout_undo('lock', v_table, NULL, v_new);
-- name: undoAction
SET v_undone = v_undone + 1, v_whole = v_whole OR v_entry = v_first_change;
          IF v_undone >= ${mostUndone} OR ${now} > v_deadline THEN
            SIGNAL SQLSTATE '54000';
          END IF;
          CALL turnout_undo('undo', v_table, v_old, v_new);
-- name: restoreAction
IF v_old IS NOT NULL AND v_new IS NOT NULL THEN
            CALL turnout_undo('restore', v_table, v_old, v_new);
          END IF;

-- name: turnout_hide
-- Each ignored value becomes a hash with a salt that is not reported, so it can still be told from
-- another one. The columns v_ids stay, unless their whole table is ignored.
CREATE FUNCTION turnout_hide(v_row LONGTEXT ${text}, v_table VARCHAR(255) ${text}, v_ids LONGTEXT ${text})
RETURNS LONGTEXT ${text} NO SQL
BEGIN
  DECLARE v_names LONGTEXT ${text} DEFAULT @turnout_ignored;
  DECLARE v_name, v_path, v_value LONGTEXT ${text};
  DECLARE v_place INTEGER DEFAULT 0;
  IF JSON_CONTAINS(v_names, JSON_QUOTE(v_table)) THEN
    SET v_names = JSON_KEYS(v_row), v_ids = '[]';
  END IF;
  WHILE v_row IS NOT NULL AND v_place < JSON_LENGTH(v_names) DO
    SET v_name = JSON_UNQUOTE(JSON_EXTRACT(v_names, CONCAT('$[', v_place, ']'))), v_place = v_place + 1;
    IF LOCATE(CONCAT(v_table, '.'), v_name) = 1 THEN
      SET v_name = SUBSTRING(v_name, CHAR_LENGTH(v_table) + 2);
    END IF;
    SET v_path = CONCAT('$.', JSON_QUOTE(v_name)), v_value = JSON_EXTRACT(v_row, v_path);
    IF v_value IS NOT NULL AND NOT JSON_CONTAINS(v_ids, JSON_QUOTE(v_name)) THEN
      SET v_row = JSON_REPLACE(v_row, v_path, CONCAT('[ignored] ', LEFT(SHA2(CONCAT(CAST(@turnout_salt AS BINARY), v_name, v_value), 256), 32)));
    END IF;
  END WHILE;
  RETURN v_row;
END

-- name: listChanges
-- A list that is cut short is too long for CONCAT, which then gives null.
SET SESSION group_concat_max_len = @@max_allowed_packet;
    SELECT IFNULL(GROUP_CONCAT('{', t.json_fields,
        ',"old":', IFNULL(IF(@turnout_ignored IS NULL, c.old_row, turnout_hide(c.old_row, c.table_name, t.id_columns)), 'null'),
        ',"new":', IFNULL(IF(@turnout_ignored IS NULL, c.new_row, turnout_hide(c.new_row, c.table_name, t.id_columns)), 'null'),
        '}' ORDER BY ABS(c.id)), ''), MIN(c.id)
    FROM turnout_journal c STRAIGHT_JOIN turnout_tables t ON t.table_name = c.table_name
    WHERE c.message = v_message AND c.attempt = v_attempt INTO v_changes, v_first_change;
    SET SESSION group_concat_max_len = v_usual_length

-- name: listVariables
DECLARE v_changes LONGTEXT ${text} DEFAULT '';
  DECLARE v_first_change BIGINT;
  DECLARE v_usual_length BIGINT UNSIGNED DEFAULT @@group_concat_max_len

-- name: turnout_prepare
-- The part of a rewind that needs no lock, which a consumer may do ahead in the same session.
CREATE PROCEDURE turnout_prepare(v_route VARCHAR(80) ${text}, v_id TEXT ${text})
SQL SECURITY INVOKER
BEGIN
  DECLARE v_message VARCHAR(16) ${text} DEFAULT ${messageOfId};
  DECLARE v_attempt, v_ended, v_attempts BIGINT;
  DECLARE v_may_rewind INTEGER DEFAULT 1;
  DECLARE v_refusal VARCHAR(32) DEFAULT 'not_recorded';
  ${listVariables};
  DECLARE CONTINUE HANDLER FOR NOT FOUND BEGIN END;
  SET @turnout_prepared = NULL, @turnout_rewound = NULL, @turnout_salt = SHA2(CONCAT(RAND(), RAND(), UUID()), 256);
  ${mayRewind} INTO v_may_rewind;
  IF v_may_rewind = 0 THEN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'This is production. Connect the shadow to the capture.sandbox of its route.';
  END IF;
  ${judgedAttempt}
  INTO v_attempt, v_ended, @turnout_last_change, v_refusal, v_attempts, @turnout_key_hash, @turnout_first_listed,
    @turnout_listed_until, @turnout_ignored;
  IF v_refusal IS NULL THEN
    ${listChanges};
  END IF;
  SET @turnout_live_attempt = v_attempt, @turnout_ended = v_ended, @turnout_first_change = v_first_change,
    @turnout_refusal = v_refusal, @turnout_prepared = v_message,
    @turnout_live = CONCAT('{"attempts":', IFNULL(v_attempts, 'null'), ',"live":{"from":', v_attempt, ',"to":', v_ended,
      ',"changes":[', v_changes, ']}');
END

-- name: turnout_rewind
CREATE PROCEDURE turnout_rewind(v_route VARCHAR(80) ${text}, v_id TEXT ${text})
SQL SECURITY INVOKER
BEGIN
  DECLARE v_message VARCHAR(16) ${text} DEFAULT ${messageOfId};
  DECLARE v_began BIGINT DEFAULT ${now};
  DECLARE v_lock_ms INTEGER DEFAULT IFNULL(@turnout_lock_ms, ${lockMillis});
  DECLARE v_attempt, v_ended, v_first_change, v_last_change, v_first_listed, v_listed_until, v_entry, v_deadline BIGINT;
  DECLARE v_locked, v_overlapped, v_undone, v_whole INTEGER DEFAULT 0;
  DECLARE v_key_hash VARCHAR(16) ${text};
  DECLARE v_refusal VARCHAR(32);
  DECLARE v_table VARCHAR(255) ${text};
  DECLARE v_old, v_new LONGTEXT ${text};
  SET @turnout_message = NULL, @turnout_key = NULL, @turnout_rewound = NULL, @turnout_rows = 0;
  BEGIN
    -- Outside a transaction the savepoint is gone at once, and the undo would be for real.
    DECLARE EXIT HANDLER FOR 1305
      SIGNAL SQLSTATE '25000' SET MESSAGE_TEXT = 'turnout_rewind needs a transaction that is rolled back.';
    SAVEPOINT turnout_rewind;
    ROLLBACK TO SAVEPOINT turnout_rewind;
  END;
  -- A message that had neither a key nor a refusal may have been listed since.
  IF NOT (CAST(@turnout_prepared AS BINARY) <=> CAST(v_message AS BINARY))
      OR (@turnout_key_hash IS NULL AND @turnout_refusal IS NULL) THEN
    CALL turnout_prepare(v_route, v_id);
  END IF;
  SET @turnout_prepared = NULL, v_refusal = @turnout_refusal, v_attempt = @turnout_live_attempt, v_ended = @turnout_ended,
    v_first_change = @turnout_first_change, v_last_change = @turnout_last_change, v_key_hash = @turnout_key_hash,
    v_first_listed = @turnout_first_listed, v_listed_until = @turnout_listed_until;
  -- A shadow that never waits is in no deadlock, whose victim could be a live job.
  SET SESSION innodb_lock_wait_timeout = 0 /*M! , SESSION idle_write_transaction_timeout = CEIL(v_lock_ms / 1000) */;
  IF v_refusal IS NULL THEN
    BEGIN
      -- Conflicts over locks, and missing rights, are the caller's to handle.
      DECLARE EXIT HANDLER FOR 1020, 1205, 1213, 3572, 1142, 1370, 1290, 1792 RESIGNAL;
      DECLARE EXIT HANDLER FOR SQLSTATE '54000' SET v_refusal = 'too_far_behind';
      DECLARE EXIT HANDLER FOR 1451 SET v_refusal = 'referenced';
      DECLARE EXIT HANDLER FOR SQLEXCEPTION SET v_refusal = 'undo_failed';
${lockEntries}
      SET v_deadline = ${now} + 500 * v_lock_ms;
${undoEntries}
      -- The pruner takes the oldest entries first, perhaps since the recording was read.
      IF v_first_change IS NOT NULL AND NOT v_whole THEN
        SET v_refusal = 'not_recorded';
      END IF;
      -- The application's own triggers may have moved the restored rows again.
      IF ${hasOwnTriggers} THEN
${restoreEntries}
      END IF;
      IF NOT v_locked THEN
        ${overlapped} INTO v_overlapped;
      END IF;
    END;
    IF v_refusal IS NOT NULL THEN
      ROLLBACK TO SAVEPOINT turnout_rewind;
    END IF;
  END IF;
  SET @turnout_rewound = IF(v_overlapped, 'true', 'false'), @turnout_problem = v_refusal, @turnout_refusal = v_refusal,
    @turnout_attempt = v_began, @turnout_message = CONCAT('s', LPAD(HEX(v_began), 15, '0'));
END

-- name: turnout_changes
-- After a rewind, @turnout_rewound says whether the attempt overlapped another.
CREATE FUNCTION turnout_changes() RETURNS LONGTEXT ${text} READS SQL DATA SQL SECURITY INVOKER
BEGIN
  DECLARE v_message VARCHAR(16) ${text} DEFAULT @turnout_message;
  DECLARE v_attempt BIGINT DEFAULT @turnout_attempt;
  ${listVariables};
  IF @turnout_rewound IS NULL THEN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'Call turnout_rewind first, in the same transaction.';
  ELSEIF @turnout_refusal IS NOT NULL OR @turnout_problem <> 'too_large' THEN
    RETURN JSON_OBJECT('not_comparable', @turnout_problem);
  ELSEIF @turnout_rows > 0 THEN
    ${listChanges};
  END IF;
  RETURN IFNULL(CONCAT(@turnout_live, ',"overlapped":', @turnout_rewound, ',"shadow":{"from":', v_attempt, ',"to":', ${now},
    ',"cut":', IF(@turnout_problem IS NULL, 'false', 'true'), ',"changes":[', v_changes, ']}}'), '{"not_comparable":"too_large"}');
END
