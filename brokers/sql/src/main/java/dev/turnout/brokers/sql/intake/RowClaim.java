package dev.turnout.brokers.sql.intake;

import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.client.JobsTable;
import dev.turnout.brokers.sql.client.RowReader.Row;
import dev.turnout.messages.Message;
import java.time.Instant;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A row that this worker has reserved. */
final class RowClaim implements Claim {
  /** In whole seconds, since the columns may hold no more. */
  record Lease(Instant start, Instant end) {}

  private final Row row;
  private final int attempt;
  private final @Nullable String permanentId;
  private volatile Lease lease;
  private volatile boolean lost;

  /**
   * @param row as it was before it was reserved
   */
  RowClaim(JobsTable table, Row row, int attempt, Lease lease) {
    this.row = row;
    this.attempt = attempt;
    this.lease = lease;
    // Emptying a table restarts its ids, so the id alone could name two jobs.
    String created = table.text(row.message(), ColumnRole.CREATED);
    permanentId =
        created == null || table.reusesIds()
            ? null
            : "%s %s %s %x"
                .formatted(
                    table.name(), row.label(), created, Arrays.hashCode(row.message().body()));
  }

  Row row() {
    return row;
  }

  Lease lease() {
    return lease;
  }

  void extend(Lease renewed) {
    lease = renewed;
  }

  void lose() {
    lost = true;
  }

  @Override
  public Message message() {
    return row.message();
  }

  @Override
  public int attempt() {
    return attempt;
  }

  @Override
  public String destinationId() {
    return row.label();
  }

  @Override
  public @Nullable String permanentId() {
    return permanentId;
  }

  @Override
  public boolean isLost() {
    if (!Instant.now().isBefore(lease.end())) {
      lost = true;
    }
    return lost;
  }
}
