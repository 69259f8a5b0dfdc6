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
SELECT GET_LOCK(MD5(CONCAT(DATABASE(), ?)), 0)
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
  c.is_nullable = 'NO'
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
CREATE TRIGGER ${triggerName} ${event} ON ${table} FOR EACH ROW
IF @turnout_message IS NOT NULL AND @turnout_problem IS NULL THEN
  BEGIN
    DECLARE v_old, v_new LONGTEXT ${text};
    DECLARE EXIT HANDLER FOR SQLEXCEPTION SET @turnout_problem = 'journal_failed';
    DECLARE CONTINUE HANDLER FOR SQLWARNING BEGIN END;
${body}
  END;
END IF

-- name: journalChange
    IF @turnout_rows >= ${mostRows} OR LENGTH(v_old) > ${mostRowBytes} OR LENGTH(v_new) > ${mostRowBytes} THEN
      SET @turnout_problem = 'too_large';
    ELSE
      INSERT INTO turnout_journal (id, message, attempt, written_at, table_name, old_row, new_row, key_hash)
      VALUES (IF(@turnout_message LIKE 's%', -@turnout_attempt * ${mostRows} - @turnout_rows, NULL),
        @turnout_message, @turnout_attempt, ${now}, ${name}, v_old, v_new, @turnout_key);
      SET @turnout_rows = @turnout_rows + 1;
    END IF;

-- name: journalCascade
-- A cascade fires no trigger, so the parent's journals the rows that are about to follow it. Two
-- foreign keys can lead to one row, so @turnout_deleted lists those that are journalled as gone.
    BEGIN
      DECLARE children CURSOR FOR SELECT ${oldRow}, ${newRow} FROM ${child} WHERE ${follows} LIMIT ${pastMostRows};
      DECLARE EXIT HANDLER FOR NOT FOUND BEGIN END;
      OPEN children;
      each_child: LOOP
        FETCH children INTO v_old, v_new;
        IF ${hasKey} AND LOCATE(MD5(CONCAT(${name}, v_old)), @turnout_deleted) > 0 THEN
          ITERATE each_child;
        ELSEIF v_new IS NULL THEN
          SET @turnout_deleted = CONCAT(@turnout_deleted, MD5(CONCAT(${name}, v_old)));
        END IF;
${journalChange}
      END LOOP;
    END;

-- name: messageOfId
LEFT(MD5(CONCAT(v_route, _utf8mb4 X'0A', v_id)), 16)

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
SET v_undone = v_undone + 1;
          IF v_undone >= ${mostUndone} OR ${now} > v_deadline THEN
            SIGNAL SQLSTATE '54000';
          END IF;
          CALL turnout_undo('undo', v_table, v_old, v_new);
-- name: restoreAction
IF v_old IS NOT NULL AND v_new IS NOT NULL THEN
            CALL turnout_undo('restore', v_table, v_old, v_new);
          END IF;

-- name: turnout_rewind
CREATE PROCEDURE turnout_rewind(v_route VARCHAR(80) ${text}, v_id TEXT ${text})
SQL SECURITY INVOKER
BEGIN
  DECLARE v_message VARCHAR(16) ${text} DEFAULT ${messageOfId};
  DECLARE v_began BIGINT DEFAULT ${now};
  DECLARE v_lock_ms INTEGER DEFAULT IFNULL(@turnout_lock_ms, ${lockMillis});
  DECLARE v_attempt, v_ended, v_last_change, v_attempts, v_first_listed, v_listed_until, v_entry, v_deadline BIGINT;
  DECLARE v_may_rewind, v_locked, v_overlapped, v_undone INTEGER DEFAULT 0;
  DECLARE v_key_hash VARCHAR(16) ${text};
  DECLARE v_refusal VARCHAR(32) DEFAULT 'not_recorded';
  DECLARE v_table VARCHAR(255) ${text};
  DECLARE v_old, v_new LONGTEXT ${text};
  DECLARE CONTINUE HANDLER FOR NOT FOUND BEGIN END;
  SET @turnout_message = NULL, @turnout_key = NULL, @turnout_rewound = NULL, @turnout_rows = 0, v_may_rewind = 1;
  BEGIN
    -- Outside a transaction the savepoint is gone at once, and the undo would be for real.
    DECLARE EXIT HANDLER FOR 1305
      SIGNAL SQLSTATE '25000' SET MESSAGE_TEXT = 'turnout_rewind needs a transaction that is rolled back.';
    SAVEPOINT turnout_rewind;
    ROLLBACK TO SAVEPOINT turnout_rewind;
  END;
  ${mayRewind} INTO v_may_rewind;
  IF v_may_rewind = 0 THEN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'This is production. Connect the shadow to the capture.sandbox of its route.';
  END IF;
  -- A shadow that never waits is in no deadlock, whose victim could be a live job.
  SET SESSION innodb_lock_wait_timeout = 0 /*M! , SESSION idle_write_transaction_timeout = CEIL(v_lock_ms / 1000) */;
  ${judgedAttempt}
  INTO v_attempt, v_ended, v_last_change, v_refusal, v_attempts, v_key_hash, v_first_listed, v_listed_until;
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
  SET @turnout_rewound = v_message, @turnout_rewound_attempt = v_attempt,
    @turnout_problem = v_refusal, @turnout_refusal = v_refusal,
    @turnout_rewound_json = CONCAT('{"attempts":', IFNULL(v_attempts, 'null'), ',"overlapped":',
      IF(v_overlapped, 'true', 'false'), ',"live":{"from":', v_attempt, ',"to":', v_ended, ',"changes":'),
    @turnout_attempt = v_began, @turnout_message = CONCAT('s', LPAD(HEX(v_began), 15, '0'));
END

-- name: appendChanges
  BEGIN
    DECLARE v_separator VARCHAR(1) ${text} DEFAULT '';
    DECLARE changes CURSOR FOR SELECT j.id ${ownChanges} ORDER BY ABS(j.id);
    DECLARE EXIT HANDLER FOR NOT FOUND BEGIN END;
    OPEN changes;
    LOOP
      FETCH changes INTO v_entry;
      SELECT CONCAT(v_json, v_separator, '{', t.json_fields, ',"old":', IFNULL(j.old_row, 'null'),
        ',"new":', IFNULL(j.new_row, 'null'), '}')
      FROM turnout_journal j JOIN turnout_tables t ON t.table_name = j.table_name WHERE j.id = v_entry
      INTO v_json;
      SET v_separator = ',';
    END LOOP;
  END;

-- name: turnout_changes
CREATE FUNCTION turnout_changes() RETURNS LONGTEXT ${text} READS SQL DATA SQL SECURITY INVOKER
BEGIN
  DECLARE v_message VARCHAR(16) ${text} DEFAULT @turnout_rewound;
  DECLARE v_attempt BIGINT DEFAULT @turnout_rewound_attempt;
  DECLARE v_entry BIGINT;
  DECLARE v_json LONGTEXT ${text} DEFAULT CONCAT(@turnout_rewound_json, '[');
  IF v_message IS NULL THEN
    SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'Call turnout_rewind first, in the same transaction.';
  ELSEIF @turnout_refusal IS NOT NULL OR @turnout_problem <> 'too_large' THEN
    RETURN JSON_OBJECT('not_comparable', @turnout_problem);
  END IF;
${appendChanges}
  SET v_message = @turnout_message, v_attempt = @turnout_attempt;
  SET v_json = CONCAT(v_json, ']},"shadow":{"from":', v_attempt, ',"to":', ${now},
    ',"cut":', IF(@turnout_problem IS NULL, 'false', 'true'), ',"changes":[');
${appendChanges}
  RETURN IFNULL(CONCAT(v_json, ']}}'), '{"not_comparable":"too_large"}');
END
