-- One row: the latest time that the store has seen, and the last stretch in which nobody wrote.
CREATE TABLE clock (
  mark_at BIGINT NOT NULL,
  silent_from BIGINT NOT NULL,
  silent_until BIGINT NOT NULL
);
INSERT INTO clock SELECT coalesce(max(beat_at), 0), 0, 0 FROM heartbeats;

-- Null for a router that has nothing more to store.
ALTER TABLE heartbeats ADD COLUMN ledger_until BIGINT;
