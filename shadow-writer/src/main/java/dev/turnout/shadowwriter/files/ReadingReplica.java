package dev.turnout.shadowwriter.files;

import dev.turnout.common.Machine;
import java.time.Duration;
import java.util.UUID;

/**
 * Identifies one of the processes that read outcome files into a store. Each may see different
 * files, even under the same names.
 *
 * @param host the host name, which survives a restart but may be the same in two containers
 * @param id the host name and a suffix that is unique to this process
 */
record ReadingReplica(String host, String id, FileWatchdog watchdog) {
  static final ReadingReplica HERE =
      new ReadingReplica(Machine.name(), new FileWatchdog(Duration.ofSeconds(10)));

  ReadingReplica(String host, FileWatchdog watchdog) {
    this(host, host + "/" + UUID.randomUUID().toString().substring(0, 8), watchdog);
  }

  boolean sharesHostWith(String otherId) {
    return otherId.startsWith(host + "/");
  }
}
