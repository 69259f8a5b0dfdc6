-- A session is marked by its application_name, the one setting that PgBouncer keeps for a client:
-- "turnout", a state, the message (16), the attempt (14 hex digits), and the name that it had.
-- The state is ":" while it is recorded, "!" once the journal has failed, and ">" past a limit.

-- name: serialKey
BIGSERIAL PRIMARY KEY
-- name: document
JSON
-- name: longText
TEXT
-- name: tableOptions
-- name: joinInOrder
CROSS JOIN
-- name: now
(date_part('epoch', clock_timestamp()) * 1000000)::bigint
-- name: attemptOfMark
('x00' || substr(mark, 25, 14))::bit(64)::bigint
-- name: onConflict
ON CONFLICT (message) DO UPDATE SET side = excluded.side, purpose = turnout_messages.purpose | excluded.purpose
-- name: holdIdentity
SELECT pg_try_advisory_xact_lock(?)::int
-- name: limitInstallWaits
SET lock_timeout = '1s'

-- name: namedSequences
-- Doctrine and Hibernate draw ids from sequences that are no default.
SELECT s.oid FROM pg_class s WHERE s.relnamespace = n.oid AND s.relkind = 'S'
  AND (s.relname = (c.relname || '_' || a.attname || '_seq')::name
    OR (a.attname = 'id' AND s.relname = (c.relname || '_seq')::name))

-- name: columns
SELECT CASE WHEN n.nspname = current_schema() THEN c.relname::text ELSE n.nspname || '.' || c.relname END,
  format('%I.%I', n.nspname, c.relname), true,
  EXISTS (SELECT 1 FROM pg_trigger t
    WHERE t.tgrelid = c.oid AND NOT t.tgisinternal AND t.tgname <> 'turnout_capture'),
  a.attname, format_type(a.atttypid, a.atttypmod), NULL,
  COALESCE(a.attnum = ANY (k.indkey), false), a.attgenerated <> '', a.attidentity = 'a',
  (a.attidentity <> '' OR COALESCE(pg_get_expr(d.adbin, d.adrelid) ~ '(nextval|uuid|ulid|random)\w*[(]', false)
    OR EXISTS (${namedSequences}))
    AND NOT EXISTS (SELECT 1 FROM pg_constraint f
      WHERE f.conrelid = c.oid AND f.contype = 'f' AND a.attnum = ANY (f.conkey)),
  a.attnotnull,
  CASE WHEN a.atttypid IN ('int2'::regtype, 'int4'::regtype, 'int8'::regtype)
    AND COALESCE(pg_get_expr(d.adbin, d.adrelid) ~ '^nextval[(][^(]+::regclass[)]$', true)
    -- A BEFORE INSERT trigger for each row may draw the value from any sequence.
    AND NOT EXISTS (SELECT 1 FROM pg_trigger g JOIN pg_proc p ON p.oid = g.tgfoid
      WHERE g.tgrelid = c.oid AND g.tgtype & 7 = 7 AND p.prosrc ~* 'nextval') THEN (
    SELECT json_agg(json_build_array(a.attname, format('%s.%I', s.relnamespace::regnamespace, s.relname), q.seqincrement)
      ORDER BY s.relname)
    FROM pg_sequence q JOIN pg_class s ON s.oid = q.seqrelid
    WHERE q.seqrelid = ANY (ARRAY(
      SELECT e.refobjid FROM pg_depend e WHERE e.classid = 'pg_attrdef'::regclass AND e.objid = d.oid
      UNION ALL SELECT e.objid FROM pg_depend e
      WHERE e.refclassid = 'pg_class'::regclass AND e.refobjid = c.oid AND e.refobjsubid = a.attnum
      UNION ALL ${namedSequences}))
    HAVING bool_and(q.seqincrement > 0 AND NOT q.seqcycle)) END
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
LEFT JOIN pg_attrdef d ON d.adrelid = c.oid AND d.adnum = a.attnum
LEFT JOIN LATERAL (
  SELECT i.indkey FROM pg_index i
  WHERE i.indrelid = c.oid AND i.indisunique AND i.indpred IS NULL AND i.indexprs IS NULL
    AND NOT EXISTS (SELECT 1 FROM pg_attribute x
      WHERE x.attrelid = c.oid AND x.attnum = ANY (i.indkey) AND NOT x.attnotnull)
  ORDER BY i.indisprimary DESC, i.indexrelid LIMIT 1) k ON true
WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition
  AND n.nspname !~ '^(pg_|information_schema$)' AND has_schema_privilege(n.oid, 'USAGE')
  AND NOT EXISTS (SELECT 1 FROM pg_depend e
    WHERE e.classid = 'pg_class'::regclass AND e.objid = c.oid AND e.deptype = 'e')
ORDER BY 1, a.attnum

-- name: installedTriggers
SELECT format('%I.%I', n.nspname, c.relname), t.tgname, t.tgenabled IN ('O', 'A')
FROM pg_trigger t JOIN pg_class c ON c.oid = t.tgrelid JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE t.tgname = 'turnout_capture' AND NOT c.relispartition

-- name: installedRoutines
SELECT proname FROM pg_proc WHERE proname LIKE 'turnout\_%' AND pg_function_is_visible(oid)

-- name: trigger
CREATE TRIGGER turnout_capture AFTER INSERT OR UPDATE OR DELETE ON ${table} FOR EACH ROW
WHEN (starts_with(current_setting('application_name'), 'turnout:'))
EXECUTE FUNCTION turnout_capture(${arguments})

-- name: jsonNull
-- Stands for JSON's null in a JSON column, which to_json would write as it does SQL's NULL.
'{"turnout_json": null}'

-- name: keepJsonNulls
IF TG_NARGS > 1 AND strpos(${row}::text, 'null') > 0 THEN
      FOREACH v_column IN ARRAY TG_ARGV[1:] LOOP
        EXECUTE format('SELECT ($1).%I::text ~ ''^\s*null\s*$''', v_column) INTO v_json_null USING ${row};
        IF v_json_null THEN
          ${row} := json_populate_record(${row}, json_build_object(v_column, ${jsonNull}::json));
        END IF;
      END LOOP;
    END IF

-- name: restoreJsonNull
    IF ${field}::text = ${jsonNull} THEN
      ${field} := 'null';
    END IF;

-- name: createLastValue
-- Its value is never used. It only carries each session's lastval(), for which a job needs SELECT.
CREATE SEQUENCE IF NOT EXISTS turnout_last_value MINVALUE -9223372036854775808 CYCLE
-- name: shareLastValue
GRANT SELECT ON SEQUENCE turnout_last_value TO PUBLIC
-- name: unreadableSequences
SELECT s.seqrelid::regclass::text FROM pg_sequence s JOIN pg_class c ON c.oid = s.seqrelid
WHERE c.relpersistence <> 't' AND has_schema_privilege(c.relnamespace, 'USAGE')
  AND NOT has_sequence_privilege(s.seqrelid, 'USAGE, SELECT')
ORDER BY 1

-- name: turnout_given
-- The serial columns of a new row whose values this session has not drawn during the attempt. A drawn
-- value is at most currval(), and above what that was when an earlier attempt called this function.
CREATE OR REPLACE FUNCTION turnout_given(v_table text, v_row json, mark text) RETURNS text LANGUAGE plpgsql
SECURITY DEFINER SET search_path = ${schema}, pg_temp AS $turnout$
DECLARE
  v_serials jsonb := COALESCE(${serials}::jsonb -> v_table, '[]');
  v_given jsonb := '[]';
  v_drawn text[] := '{}';
BEGIN
  FOR i IN 0 .. jsonb_array_length(v_serials) - 1 LOOP
    DECLARE
      v_column text := v_serials -> i ->> 0;
      v_sequence regclass := v_serials -> i ->> 1;
      v_step numeric := v_serials -> i ->> 2;
      v_value numeric := v_row ->> v_column;
      v_setting text := 'turnout.drawn_' || v_sequence::oid;
      v_noted text[] := NULLIF(current_setting(v_setting, true), '');
      v_above numeric;
      v_most numeric;
    BEGIN
      -- Another session may have drawn it: an ORM keeps a block of ids, and a pooler swaps sessions.
      IF v_step > 1 OR mark ~ ${pooledName} THEN
        v_most := pg_sequence_last_value(v_sequence) + v_step - 1;
      ELSE
        v_above := v_noted[CASE WHEN v_noted[1] = substr(mark, 25, 14) THEN 2 ELSE 3 END];
        BEGIN
          v_most := currval(v_sequence);
        EXCEPTION WHEN object_not_in_prerequisite_state THEN
          NULL;
        END;
        v_setting := set_config(v_setting, ARRAY[substr(mark, 25, 14), v_above::text, v_most::text]::text, false);
      END IF;
      -- A sequence that is below where it was has been restarted.
      IF v_value <= v_most AND (v_value > v_above OR v_most < v_above) IS NOT FALSE THEN
        v_drawn := v_drawn || v_column;
      ELSIF NOT v_given ? v_column THEN
        v_given := v_given || to_jsonb(v_column);
      END IF;
    END;
  END LOOP;
  RETURN NULLIF(v_given - v_drawn, '[]');
END $turnout$

-- name: pooledName
'(:\d+|unix\(\d+\))$'

-- name: turnout_capture
-- Its arguments are the table's name and its JSON columns. Read them only under the guard: during an
-- install, a trigger may still pass those of the last one.
CREATE OR REPLACE FUNCTION turnout_capture() RETURNS trigger LANGUAGE plpgsql
SECURITY DEFINER SET search_path = ${schema}, pg_temp SET lock_timeout = '50ms' AS $turnout$
DECLARE
  mark text := current_setting('application_name');
  counted text := current_setting('turnout.rows', true);
  n integer;
  v_id bigint;
  v_last bigint;
  v_carrier regclass;
  v_old json;
  v_new json;
  v_given text;
  v_column text;
  v_json_null boolean;
BEGIN
  IF NOT starts_with(mark, 'turnout:') THEN
    RETURN NULL;
  END IF;
  BEGIN
    n := CASE WHEN starts_with(counted, substr(mark, 25, 14)) THEN substr(counted, 15)::int + 1 ELSE 1 END;
    counted := set_config('turnout.rows', substr(mark, 25, 14) || n, false);
    ${keepOldJsonNulls};
    ${keepNewJsonNulls};
    v_old := to_json(OLD);
    v_new := to_json(NEW);
    IF n > ${mostRows} OR greatest(octet_length(v_old::text), octet_length(v_new::text)) > ${mostRowBytes} THEN
      mark := set_config('application_name', overlay(mark PLACING '>' FROM 8), substr(mark, 9, 1) = 's');
      RETURN NULL;
    END IF;
    IF TG_OP = 'INSERT' THEN
      v_given := turnout_given(TG_ARGV[0], v_new, mark);
    END IF;
    -- PDO and Doctrine take a new row's id from lastval(), which must not become the journal's.
    BEGIN
      v_carrier := 'turnout_last_value';
      v_last := lastval();
    EXCEPTION WHEN object_not_in_prerequisite_state THEN
      v_last := 0;
    END;
    v_id := nextval('turnout_journal_id_seq') * CASE substr(mark, 9, 1) WHEN 's' THEN -1 ELSE 1 END;
    counted := nextval(v_carrier);
    v_last := setval(v_carrier, v_last);
    -- Each guarded write is a subtransaction, and over 64 of those slow other sessions down. Once
    -- one has worked, the transaction's lock keeps the journal from changing, so the rest need no guard.
    IF n <= 32 OR current_setting('turnout.journal_locked', true) IS DISTINCT FROM 'on' THEN
      ${journalChange};
      counted := set_config('turnout.journal_locked', 'on', true);
      RETURN NULL;
    END IF;
  EXCEPTION WHEN OTHERS THEN
    mark := set_config('application_name', overlay(mark PLACING '!' FROM 8), substr(mark, 9, 1) = 's');
    RETURN NULL;
  END;
  -- Even a short wait to extend the table would be an error here, and so fail the job's write.
  counted := set_config('lock_timeout', '0', true);
  ${journalChange};
  RETURN NULL;
END $turnout$

-- name: journalChange
INSERT INTO turnout_journal (id, message, attempt, written_at, table_name, old_row, new_row, given, key_hash)
VALUES (v_id, substr(mark, 9, 16), ${attemptOfMark}, ${now}, TG_ARGV[0], v_old, v_new, v_given,
  (SELECT m.key_hash FROM turnout_messages m WHERE m.message = substr(mark, 9, 16)))

-- name: problemOfMark
CASE substr(mark, 8, 1) WHEN '!' THEN 'journal_failed' WHEN '>' THEN 'too_large' WHEN '?' THEN 'pooled' END

-- name: unmark
IF mark ~ '^turnout[:!>]' THEN
  -- The mark may have cut the name short.
  name := COALESCE(current_setting('turnout.name', true), '');
  name := CASE WHEN right(name, 25) = substr(mark, 39) THEN name ELSE substr(mark, 39) END;
  name := set_config('application_name', name, false);
END IF

-- name: turnout_begin
-- Returns the mark, or null if the attempt is not recorded.
CREATE OR REPLACE FUNCTION turnout_begin(v_route text, v_id text, v_client_pid bigint) RETURNS text LANGUAGE plpgsql
SECURITY DEFINER SET search_path = ${schema}, pg_temp SET lock_timeout = '50ms' AS $turnout$
DECLARE
  mark text := current_setting('application_name');
  name text := mark;
  v_message text := ${messageOfId};
BEGIN
  ${unmark};
  BEGIN
    IF v_id IS NULL OR (${marks}) IS DISTINCT FROM 1 THEN
      RETURN NULL;
    END IF;
  EXCEPTION WHEN OTHERS THEN
    RETURN NULL;
  END;
  mark := 'turnout:' || v_message || lpad(to_hex(${now}), 14, '0');
  -- A pooler gives its client a process id of its own. PgBouncer lets a client with no name keep the
  -- last one's, and so its mark, unless application_name_add_host has put an address in every name.
  IF v_client_pid <> pg_backend_pid() AND name !~ ${pooledName} THEN
    RETURN overlay(mark PLACING '?' FROM 8);
  END IF;
  name := set_config('turnout.name', name, false);
  name := set_config('application_name', mark || right(name, 25), false);
  RETURN mark;
END $turnout$

-- name: messageOfId
left(encode(sha256(convert_to(v_route || chr(10) || v_id, 'UTF8')), 'hex'), 16)

-- name: turnout_finish
-- v_mark is for an attempt whose connection has been closed.
CREATE OR REPLACE PROCEDURE turnout_finish(v_outcome text, v_calls text, v_problem text, v_mark text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = ${schema}, pg_temp SET lock_timeout = '50ms' AS $turnout$
DECLARE
  mark text := current_setting('application_name');
  name text;
  v_message text;
  v_attempt bigint;
  alone boolean := statement_timestamp() = transaction_timestamp() AND txid_current_if_assigned() IS NULL;
BEGIN
  ${unmark};
  mark := CASE WHEN mark ~ '^turnout[:!>]' THEN mark ELSE v_mark END;
  IF mark IS NULL THEN
    RETURN;
  END IF;
  BEGIN
    v_message := substr(mark, 9, 16);
    v_attempt := ${attemptOfMark};
    INSERT INTO turnout_journal (message, attempt, written_at, outcome, changes, last_change, problem, calls)
    SELECT v_message, v_attempt, ${now}, v_outcome, COUNT(*), MAX(j.id),
      -- A rollback to a savepoint may have taken back the mark's state.
      COALESCE(${problemOfMark}, v_problem, CASE WHEN COUNT(*) >= ${mostRows} THEN 'too_large' END), v_calls
    ${ownChanges};
    -- The job need not wait for the disk on account of its recording.
    IF alone AND current_query() ~* '^\s*CALL\s[^;]*;?\s*$' THEN
      name := set_config('synchronous_commit', 'off', true);
    END IF;
  EXCEPTION WHEN OTHERS THEN
    NULL;
  END;
END $turnout$

-- name: turnout_attempt
CREATE OR REPLACE PROCEDURE turnout_attempt(v_route text, v_id text) LANGUAGE plpgsql AS $turnout$
BEGIN
  CALL turnout_finish('unknown', NULL, NULL, NULL);
  PERFORM turnout_begin(v_route, v_id, NULL) WHERE v_id IS NOT NULL;
END $turnout$

-- name: turnout_refuse_commit
CREATE OR REPLACE FUNCTION turnout_refuse_commit() RETURNS boolean LANGUAGE plpgsql AS $turnout$
BEGIN
  RAISE 'turnout_rewind needs a transaction that is rolled back.';
END $turnout$

-- name: fireDeferred
-- A rewind never commits, so what waits for the commit is done here, and then set to wait again.
-- A name stands for every constraint that has it, so all of those must be deferrable.
v_deferred := ARRAY(SELECT CASE WHEN NOT EXISTS (SELECT 1 FROM pg_constraint o
        WHERE o.conname = c.conname AND o.connamespace = c.connamespace AND NOT o.condeferrable)
      THEN format('%s.%I', c.connamespace::regnamespace, c.conname) END
    FROM pg_constraint c WHERE c.condeferred AND has_schema_privilege(c.connamespace, 'USAGE'));
  IF cardinality(v_deferred) > 0 THEN
    SET CONSTRAINTS ALL IMMEDIATE;
    EXECUTE COALESCE('SET CONSTRAINTS ' || NULLIF(array_to_string(v_deferred, ','), '') || ' DEFERRED', 'SELECT');
  END IF

-- name: turnout_undo
CREATE OR REPLACE FUNCTION turnout_undo(v_step text, v_table text, v_old json, v_new json)
RETURNS boolean LANGUAGE plpgsql AS $turnout$
#variable_conflict use_variable
BEGIN
  CASE v_table
${undoTables}
  -- There may be no table, and a CASE needs a branch.
  WHEN NULL THEN NULL;
  END CASE;
  RETURN true;
END $turnout$

-- name: undoTable
  WHEN ${name} THEN DECLARE
    v_before ${table} := json_populate_record(NULL::${table}, v_old);
    v_after ${table} := json_populate_record(NULL::${table}, v_new);
  BEGIN
${restoreJsonNulls}
    IF v_step = 'lock' THEN
      PERFORM 1 FROM ${table} t WHERE ${isRow} FOR NO KEY UPDATE;
    ELSIF v_old IS NULL THEN
      DELETE FROM ${table} t WHERE ${isRow};
    ELSE
      ${update}
      IF v_step = 'undo' AND NOT FOUND THEN
        INSERT INTO ${table} (${columnNames}) OVERRIDING SYSTEM VALUE VALUES (${oldValues});
      END IF;
    END IF;
  END;

-- name: turnout_hide
-- Each ignored value becomes a hash with a salt that is not reported, so it can still be told from
-- another one. The columns v_ids stay, unless their whole table is ignored.
CREATE OR REPLACE FUNCTION turnout_hide(v_row json, v_table text, v_ids text, v_ignored jsonb, v_salt text)
RETURNS json LANGUAGE plpgsql STRICT AS $turnout$
BEGIN
  RETURN (SELECT json_object_agg(c.key,
      CASE WHEN v_ignored ? v_table
        OR (v_ignored ?| ARRAY[c.key, v_table || '.' || c.key] AND NOT v_ids::jsonb ? c.key)
      THEN to_json('[ignored] ' || md5(v_salt || c.key || c.value::text)) ELSE c.value END)
    FROM json_each(v_row) c);
END $turnout$

-- name: listChanges
SELECT COALESCE(string_agg('{' || t.json_fields || COALESCE(',"given":' || c.given, '')
    || ',"old":' || COALESCE(turnout_hide(c.old_row, c.table_name, t.id_columns, v_ignored, v_salt), c.old_row, 'null')::text
    || ',"new":' || COALESCE(turnout_hide(c.new_row, c.table_name, t.id_columns, v_ignored, v_salt), c.new_row, 'null')::text
    || '}', ',' ORDER BY abs(c.id)), ''), MIN(c.id)
  FROM (SELECT j.* ${ownChanges}) c JOIN turnout_tables t ON t.table_name = c.table_name
  INTO v_changes, v_first_change

-- name: byIndex
SET enable_seqscan = off SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off
SET plan_cache_mode = force_generic_plan

-- name: turnout_prepare
-- The part of a rewind that needs no lock, which a consumer may do ahead in the same transaction.
CREATE OR REPLACE PROCEDURE turnout_prepare(v_route text, v_id text) LANGUAGE plpgsql
${byIndex} AS $turnout$
DECLARE
  v_message text := ${messageOfId};
  v_salt text := md5(random()::text || random()::text || clock_timestamp()::text);
  v_attempt bigint; v_ended bigint; v_last_change bigint; v_refusal text; v_attempts integer;
  v_key_hash text; v_first_listed bigint; v_listed_until bigint; v_ignored jsonb;
  v_changes text; v_first_change bigint; v_unused text;
BEGIN
  IF (${mayRewind}) = 0 THEN
    RAISE 'This is production. Connect the shadow to the capture.sandbox of route %.', v_route;
  END IF;
  ${judgedAttempt}
  INTO v_attempt, v_ended, v_last_change, v_refusal, v_attempts, v_key_hash, v_first_listed, v_listed_until, v_ignored;
  v_refusal := CASE WHEN FOUND THEN v_refusal ELSE 'not_recorded' END;
  IF v_refusal IS NULL THEN
    ${listChanges};
  END IF;
  v_unused := set_config('turnout.live', format('{"from":%s,"to":%s,"changes":[%s]}', v_attempt, v_ended, v_changes), true);
  v_unused := set_config('turnout.recording', json_build_array(v_message, v_attempt, v_last_change, v_key_hash,
    v_first_listed, v_listed_until, v_ended, v_refusal, v_first_change, v_attempts, v_ignored::text, v_salt)::text, true);
END $turnout$

-- name: recordedAttempt
recording jsonb := NULLIF(current_setting('turnout.recording', true), '');
  v_message text := recording ->> 0;
  v_attempt bigint := recording ->> 1;
  v_last_change bigint := recording ->> 2;
  v_key_hash text := recording ->> 3;
  v_first_listed bigint := recording ->> 4;
  v_listed_until bigint := recording ->> 5;

-- name: turnout_rewind
CREATE OR REPLACE PROCEDURE turnout_rewind(v_route text, v_id text) LANGUAGE plpgsql
${byIndex} AS $turnout$
DECLARE
  prepared jsonb := NULLIF(current_setting('turnout.recording', true), '');
BEGIN
-- A message that had neither a key nor a refusal may have been listed since.
IF (prepared ->> 0 = ${messageOfId} AND COALESCE(prepared ->> 3, prepared ->> 7) IS NOT NULL) IS NOT TRUE THEN
  CALL turnout_prepare(v_route, v_id);
END IF;
DECLARE
  ${recordedAttempt}
  v_ended bigint := recording ->> 6;
  v_refusal text := recording ->> 7;
  v_first_change bigint := recording ->> 8;
  v_began bigint := ${now};
  v_lock_ms integer := COALESCE(NULLIF(current_setting('turnout.lock_ms', true), ''), '${lockMillis}');
  v_locked boolean := false;
  v_overlapped boolean := false;
  v_entries bigint[]; v_pending bigint[]; v_blocked bigint[];
  v_deadline timestamptz;
  v_unused text; v_deferred text[]; v_role text;
  entry record;
BEGIN
  -- A commit runs the query of each cursor that is held, and this one fails.
  EXECUTE format('DECLARE turnout_rewind_%s CURSOR WITH HOLD FOR SELECT turnout_refuse_commit()', v_began);
  v_unused := set_config('application_name', 'turnout', true)
    || set_config('lock_timeout', '${lockWaitMillis}', true)
    || set_config('statement_timeout', v_lock_ms::text, true)
    || set_config('idle_in_transaction_session_timeout', v_lock_ms::text, true);
  IF v_refusal IS NULL THEN
    BEGIN
      -- Notes what this session has drawn so far, since the last shadow's rollback took its notes too.
      -- That locks the sequences, so it cannot be done ahead.
      PERFORM turnout_given(j.table_name, NULL, '') ${ownChanges} AND j.old_row IS NULL GROUP BY j.table_name;
      -- Lock first, so that no later message slips in between the reading and the undoing.
      FOR entry IN SELECT j.* ${ownChanges} AND j.old_row IS NOT NULL ORDER BY j.id LOOP
        v_locked := turnout_undo('lock', entry.table_name, NULL, entry.new_row);
      END LOOP;
      v_deadline := clock_timestamp() + v_lock_ms * interval '0.5 ms';
      v_entries := ARRAY(${entriesToUndo});
      -- The pruner takes the oldest entries first, perhaps since the recording was read.
      IF v_first_change IS NOT NULL AND v_first_change <> ALL (v_entries) AND cardinality(v_entries) < ${mostUndone} THEN
        RAISE no_data_found;
      END IF;
      v_pending := v_entries;
      WHILE cardinality(v_pending) > 0 LOOP
        v_blocked := '{}';
        FOR entry IN ${listedEntries} LOOP
          IF cardinality(v_entries) >= ${mostUndone} OR clock_timestamp() > v_deadline THEN
            RAISE program_limit_exceeded;
          ELSIF entry.old_row IS NULL OR NOT entry.with_deletes THEN
            v_unused := turnout_undo('undo', entry.table_name, entry.old_row, entry.new_row);
          ELSE
            -- A cascade journals the parent before its children, so these wait for a further round.
            BEGIN
              v_unused := turnout_undo('undo', entry.table_name, entry.old_row, entry.new_row);
            EXCEPTION WHEN foreign_key_violation THEN
              v_blocked := v_blocked || entry.id;
            END;
          END IF;
        END LOOP;
        IF v_blocked = v_pending THEN
          RAISE foreign_key_violation;
        END IF;
        v_pending := v_blocked;
      END LOOP;
      ${fireDeferred};
      -- The application's own triggers may have moved the restored rows again.
      IF ${hasOwnTriggers} THEN
        BEGIN
          v_role := current_setting('session_replication_role');
          v_unused := set_config('session_replication_role', 'replica', true);
        EXCEPTION WHEN insufficient_privilege THEN
          v_role := NULL;
        END;
        v_pending := v_entries;
        FOR entry IN ${listedEntries} LOOP
          CONTINUE WHEN entry.old_row IS NULL OR entry.new_row IS NULL;
          v_unused := turnout_undo('restore', entry.table_name, entry.old_row, entry.new_row);
        END LOOP;
        IF v_role IS NOT NULL THEN
          v_unused := set_config('session_replication_role', v_role, true);
        END IF;
        ${fireDeferred};
      END IF;
      IF NOT v_locked THEN
        v_overlapped := (${overlapped});
      END IF;
    EXCEPTION
      WHEN lock_not_available OR transaction_rollback OR insufficient_privilege OR read_only_sql_transaction THEN RAISE;
      WHEN program_limit_exceeded THEN v_refusal := 'too_far_behind';
      WHEN no_data_found THEN v_refusal := 'not_recorded';
      WHEN foreign_key_violation THEN v_refusal := 'referenced';
      WHEN OTHERS THEN v_refusal := 'undo_failed';
    END;
  END IF;
  v_unused := set_config('turnout.rewound',
      json_build_array(v_refusal, v_overlapped, CASE WHEN NOT v_locked THEN cardinality(v_entries) END)::text, true)
    || set_config('application_name',
      'turnout:s' || lpad(to_hex(v_began), 15, '0') || lpad(to_hex(v_began), 14, '0'), true);
END;
END $turnout$

-- name: listedEntries
SELECT j.id, j.table_name, j.old_row, j.new_row, bool_or(j.new_row IS NULL) OVER () AS with_deletes
FROM unnest(v_pending) WITH ORDINALITY p (id, place) JOIN turnout_journal j ON j.id = p.id ORDER BY p.place

-- name: turnout_changes
CREATE OR REPLACE FUNCTION turnout_changes() RETURNS text LANGUAGE plpgsql
${byIndex} AS $turnout$
DECLARE
  ${recordedAttempt}
  v_ignored jsonb := recording ->> 10;
  v_salt text := recording ->> 11;
  mark text := current_setting('application_name');
  rewound jsonb := NULLIF(current_setting('turnout.rewound', true), '');
  v_refusal text := COALESCE(rewound ->> 0, NULLIF(${problemOfMark}, 'too_large'));
  v_overlapped boolean := rewound ->> 1;
  v_wrote boolean := starts_with(current_setting('turnout.rows', true), substr(mark, 25, 14));
  v_changes text; v_first_change bigint; v_deferred text[];
BEGIN
  IF rewound IS NULL THEN
    RAISE 'Call turnout_rewind first, in the same transaction.';
  ELSIF v_refusal IS NOT NULL THEN
    RETURN format('{"not_comparable":%s}', to_json(v_refusal));
  END IF;
  -- With no row locked, the key's next message may have committed since the rewind.
  IF NOT v_overlapped AND rewound ->> 2 IS NOT NULL THEN
    v_overlapped := cardinality(ARRAY(${entriesToUndo})) > (rewound ->> 2)::int;
  END IF;
  v_message := substr(mark, 9, 16);
  v_attempt := ${attemptOfMark};
  IF v_wrote THEN
    ${fireDeferred};
    mark := current_setting('application_name');
    ${listChanges};
  END IF;
  -- The job's now() is when the transaction began, which may be a wait for a turn before the rewind.
  RETURN format('{"attempts":%s,"overlapped":%s,"live":%s,"shadow":{"from":%s,"to":%s,"cut":%s,"changes":[%s]}}',
    recording -> 9, v_overlapped::text, current_setting('turnout.live'),
    (date_part('epoch', transaction_timestamp()) * 1000000)::bigint, ${now},
    starts_with(mark, 'turnout>')::text, v_changes);
END $turnout$

-- name: sequences
-- Logical replication leaves a subscriber's sequences behind, so a shadow would draw ids that are taken.
SELECT format('%I.%I', s.schemaname, s.sequencename), COALESCE(s.last_value, s.start_value),
  COALESCE((
    SELECT CASE a.atttypid WHEN 'int2'::regtype THEN 32767 WHEN 'int4'::regtype THEN 2147483647 END
    FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
    WHERE c.relnamespace = format('%I', s.schemaname)::regnamespace
      AND s.sequencename = (c.relname || '_' || a.attname || '_seq')::name LIMIT 1), s.max_value)
FROM pg_sequences s WHERE s.increment_by > 0 AND s.sequencename NOT LIKE 'turnout\_%'

-- name: subscriptions
SELECT quote_ident(subname), unnest(subpublications) FROM pg_subscription
WHERE subdbid = (SELECT oid FROM pg_database WHERE datname = current_database())

-- name: publishTable
DO $turnout$ BEGIN
  IF NOT EXISTS (SELECT 1 FROM pg_publication_tables
      WHERE quote_ident(pubname) = ${publicationName} AND tablename = '${table}') THEN
    ALTER PUBLICATION ${publication} ADD TABLE ${table};
  END IF;
END $turnout$

-- name: publishedTables
SELECT quote_ident(pubname), tablename FROM pg_publication_tables WHERE pubname = ?

-- name: ownSlots
SELECT subslotname FROM pg_subscription WHERE subslotname IS NOT NULL
  AND subdbid = (SELECT oid FROM pg_database WHERE datname = current_database())

-- name: exposedSlots
-- The slots that may get a table that joins that publication. Only a running sender shows which ones it reads.
SELECT s.slot_name FROM pg_replication_slots s LEFT JOIN pg_stat_activity a ON a.pid = s.active_pid
WHERE s.plugin = 'pgoutput' AND s.database = current_database() AND s.slot_name !~ '^pg_\d+_sync_'
  AND EXISTS (SELECT 1 FROM pg_publication p WHERE (p.puballtables OR p.pubname = ?)
    AND (strpos(a.query, 'publication_names') IS NOT DISTINCT FROM 0 OR a.query IS NULL
      OR strpos(a.query, '"' || p.pubname || '"') > 0 OR strpos(a.query, '''' || p.pubname || '''') > 0))
