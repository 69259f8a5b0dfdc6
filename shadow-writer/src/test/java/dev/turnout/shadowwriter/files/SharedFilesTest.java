package dev.turnout.shadowwriter.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.messages.Side;
import dev.turnout.shadowwriter.ShadowWriter;
import dev.turnout.shadowwriter.ShadowWriterFixture;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.tables.CursorTable;
import dev.turnout.store.tables.SideReading;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Outcome files that hang, and replicas that see different ones. */
class SharedFilesTest {
  /** While one process has a write lease on a file, another's open() blocks, as on a dead mount. */
  private static final String HOLD =
      """
      import fcntl, signal, sys
      signal.signal(signal.SIGIO, signal.SIG_IGN)
      file = open(sys.argv[1], 'r+')
      fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_WRLCK)
      print('held', flush=True)
      signal.pause()
      """;

  private static final String REFUNDS =
      """
        refunds:
          broker: sqlite:jobs.db
          table: jobs
          source: refunds
          legacy: {queue: refunds.old, outcomes: logs/refunds.log}
          key: order_id
      """;

  private final Path root = Scratch.folder("files");
  private final ShadowWriterFixture place = new ShadowWriterFixture(root, REFUNDS);

  @AfterEach
  void close() {
    place.close();
  }

  @Test
  void aHungFileHoldsUpNoOtherRoute() throws IOException {
    Path hung = append("logs/php.log", "a");
    try (Server lease = hold(hung);
        ShadowWriter writer = ShadowWriter.start(place.store, () -> place.config)) {
      append("logs/refunds.log", "r");
      Waits.forThat("the other route's file is read")
          .until(() -> positions("refunds").contains("\"lines\":1"));
      assertThat(ids()).isEmpty();
      lease.kill();
      Waits.forThat("the hung one is read").until(this::ids, List.of("a")::equals);
    }
  }

  @Test
  void aHungFileIsNamedAndKeepsItsPlaceWhileTheRestAreRead() throws IOException {
    ReadingReplica replica = new ReadingReplica("one", new FileWatchdog(Duration.ofMillis(200)));
    Path hung = append("logs/php-1.log", "a");
    awaitIds(replica, "a");
    append("logs/php-1.log", "b");
    append("logs/php-2.log", "c");
    append("logs/jvm.log", "d");
    try (Server lease = hold(hung)) {
      awaitIds(replica, "a", "c", "d");
      assertThat(state().known()).isFalse();
      assertThat(state().doubt()).contains("php-1.log gives no answer");
    }
    awaitIds(replica, "a", "b", "c", "d");
    Waits.forThat("it is known again")
        .until(
            () -> {
              read(replica);
              return state().known();
            });
  }

  @Test
  void replicasWithTheirOwnDisksReadEachLineOnce() throws IOException {
    Host one = new Host("one");
    Host two = new Host("two");
    append("one/php.log", "a");
    append("one/php-1.log", "b");
    append("two/php.log", "c");
    one.read();
    two.read();
    append("one/php.log", "d");
    Files.move(root.resolve("one/php.log"), root.resolve("one/php.log.1"));
    two.read();
    new Host("one").read();
    two.read();

    assertThat(ids()).containsExactlyInAnyOrder("a", "b", "c", "d");
  }

  @Test
  void keepsItsBatchWhenAnotherReplicaMovesOnlyItsOwnPositions() throws IOException {
    append("two/php-2.log", "b");
    new Host("two").read();
    append("logs/php.log", "a");
    FileTailer tail = tail();

    String stored = positions("orders");
    String moved = stored.replace("\"lines\":1", "\"lines\":7");
    place
        .store
        .evidence()
        .append("orders", List.of(), new CursorTable.Move("outcomes legacy", stored, moved));

    assertThatNoException().isThrownBy(() -> tail.read(listing()));
    assertThat(ids()).containsExactlyInAnyOrder("a", "b");
    assertThat(positions("orders")).contains("\"lines\":7", "\"lines\":1");
  }

  @Test
  void dropsItsBatchWhenAnotherReplicaStoredTheSameLines() throws IOException {
    for (String id : List.of("a", "b")) {
      append("logs/php.log", id);
      FileTailer tail = tail();
      read(new ReadingReplica("two", ReadingReplica.HERE.watchdog()));
      assertThatThrownBy(() -> tail.read(listing()))
          .isInstanceOf(FileTailer.StalePassException.class);
    }
    assertThat(ids()).containsExactly("a", "b");
  }

  /** It has read the positions, and no file yet. */
  private FileTailer tail() throws IOException {
    return new FileTailer(
        place.store, place.route, Side.LEGACY, root, (file, part) -> {}, ReadingReplica.HERE);
  }

  private FileListing listing() throws IOException {
    return FileListing.of(root, List.of("logs/php*.log"), ReadingReplica.HERE.watchdog());
  }

  @Test
  void aReplicaThatSeesNoFileChangesNothing() throws IOException {
    Host one = new Host("one");
    append("one/php.log", "a");
    for (int round = 0; round < 3; round++) {
      one.read();
      new Host("two").read();
    }

    assertThat(ids()).containsExactly("a");
    assertThat(
            place
                .store
                .readings()
                .since("orders", Side.LEGACY, SideReading.Subject.FILES, Instant.EPOCH))
        .singleElement()
        .matches(reading -> reading.doubt() == null);
  }

  @Test
  void oneReplicasFailureStandsUntilItIsMendedOrThatReplicaIsGone() throws IOException {
    Host one = new Host("one");
    Host two = new Host("two");
    append("two/php.log", "a");
    append("one/php-1.log", "b");
    one.read();
    two.read();
    Path loop = root.resolve("one/php-1.log");
    Files.delete(loop);
    Files.createSymbolicLink(loop, loop.getFileName());
    one.read();
    two.read();
    assertThat(state().known()).isFalse();

    Files.delete(loop);
    new Host("one").read();
    assertThat(state().known()).isTrue();

    Files.createSymbolicLink(loop, loop.getFileName());
    one.read();
    assertThat(state().known()).isFalse();
    two.readAfter(Duration.ofMinutes(2));
    assertThat(state().known()).isTrue();
  }

  @Test
  void forgetsItsOwnDeletedFileAtOnceAndAnothersAfterADay() throws IOException {
    Host one = new Host("one");
    Host two = new Host("two");
    append("one/php-1.log", "a");
    append("one/php-2.log", "b");
    Path deleted = append("two/php-3.log", "c");
    one.read();
    two.read();
    Files.delete(deleted);
    two.read();
    assertThat(positions("orders")).contains("php-1", "php-2").doesNotContain("php-3");

    Files.delete(root.resolve("one/php-2.log"));
    new Host("one").readAfter(Duration.ofHours(20));
    two.readAfter(Duration.ofHours(30));
    assertThat(positions("orders")).contains("php-1").doesNotContain("php-2");
  }

  @Test
  void goesOnFromPositionsThatNameNoReader() throws IOException {
    append("logs/php.log", "a");
    read(ReadingReplica.HERE);
    String stored = positions("orders");
    String released = stored.replaceAll("(\"torn\":false),[^}]*", "$1");
    assertThat(released).isNotEqualTo(stored);
    place
        .store
        .evidence()
        .append("orders", List.of(), new CursorTable.Move("outcomes legacy", stored, released));
    append("logs/php.log", "b");
    read(ReadingReplica.HERE);

    assertThat(ids()).containsExactly("a", "b");
  }

  /** A new process on a machine whose own folder appears as {@code logs} while it reads. */
  private final class Host {
    private final String name;
    private final ReadingReplica replica;

    Host(String name) {
      this.name = name;
      replica = new ReadingReplica(name, new FileWatchdog(Waits.LIMIT));
    }

    void read() throws IOException {
      readAfter(Duration.ZERO);
    }

    void readAfter(Duration time) throws IOException {
      Path logs = root.resolve("logs");
      Files.createSymbolicLink(logs, Files.createDirectories(root.resolve(name)));
      Clock clock = Clock.offset(Clock.systemUTC(), time);
      try (Store store = new Store(place.config.store(), Waits.LIMIT, clock)) {
        new OutcomeFiles(store, place.config, (file, part) -> {}, replica).read(place.route);
      }
      Files.delete(logs);
    }
  }

  private void read(ReadingReplica replica) {
    new OutcomeFiles(place.store, place.config, (file, part) -> {}, replica).read(place.route);
  }

  private void awaitIds(ReadingReplica replica, String... expected) {
    Waits.forThat("they are read")
        .untilAsserted(
            () -> {
              read(replica);
              assertThat(ids()).containsExactlyInAnyOrder(expected);
            });
  }

  private Server hold(Path file) {
    Server holder =
        Server.start(
            new ProcessBuilder("python3", "-c", HOLD, file.toString()), root.resolve("holder.out"));
    return holder.awaitThat("the file is held", () -> holder.log().contains("held"));
  }

  private Path append(String name, String id) throws IOException {
    Path file = root.resolve(name);
    Files.createDirectories(file.getParent());
    String line = "{\"message_id\":\"" + id + "\",\"outcome\":\"success\"}\n";
    return Files.writeString(file, line, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  private List<String> ids() {
    return place.entries(BlockEntry.Kind.OUTCOME).stream()
        .map(ShadowWriterFixture.Seen::id)
        .toList();
  }

  private String positions(String route) {
    return place.store.cursors().get(route, "outcomes legacy").orElse("");
  }

  private SideReading state() {
    return place
        .store
        .readings()
        .latest("orders", Side.LEGACY, SideReading.Subject.FILES)
        .orElseThrow();
  }
}
