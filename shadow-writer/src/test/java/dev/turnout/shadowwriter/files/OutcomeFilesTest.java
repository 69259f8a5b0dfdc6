package dev.turnout.shadowwriter.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.messages.Side;
import dev.turnout.shadowwriter.ShadowWriterFixture;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.tables.SideReading;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutcomeFilesTest {
  @TempDir Path root;
  private ShadowWriterFixture place;
  private Path log;

  @BeforeEach
  void open() throws IOException {
    Path folder = root.resolve("shop [eu]");
    place = new ShadowWriterFixture(folder);
    log = Files.createDirectories(folder.resolve("logs")).resolve("php.log");
  }

  @AfterEach
  void close() {
    place.close();
  }

  private static String line(String id) {
    return "{\"message_id\":\"" + id + "\",\"outcome\":\"success\"}\n";
  }

  private static void append(Path file, String text) throws IOException {
    Files.writeString(file, text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  /** A new reader each time, as after a restart. */
  private List<String> read() {
    new OutcomeFiles(place.store, place.config).read(place.route);
    return place.entries(BlockEntry.Kind.OUTCOME).stream()
        .map(ShadowWriterFixture.Seen::id)
        .toList();
  }

  private SideReading state(Side side) {
    return place.store.readings().latest("orders", side, SideReading.Subject.FILES).orElseThrow();
  }

  @Test
  void waitsForAHalfWrittenLine() throws IOException {
    append(log, line("a") + line("b").substring(0, 20));
    assertThat(read()).containsExactly("a");
    assertThat(state(Side.LEGACY).doubt()).contains("half-written");
    append(log, line("b").substring(20));
    assertThat(read()).containsExactly("a", "b");
    assertThat(place.entries(BlockEntry.Kind.BAD_LINES)).isEmpty();
  }

  @Test
  void countsAHalfWrittenLineThatWasAbandoned() throws IOException {
    append(log, line("a") + "{\"mess");
    Files.setLastModifiedTime(log, FileTime.from(Instant.now().minusSeconds(600)));
    read();
    read();
    assertThat(place.entries(BlockEntry.Kind.BAD_LINES))
        .extracting(ShadowWriterFixture.Seen::id)
        .containsExactly("logs/php.log:2");
  }

  @Test
  void takesAWholeLastLineWithNoLineBreak() throws IOException {
    append(log, line("a").strip());
    read();
    assertThat(read()).containsExactly("a");
  }

  @Test
  void followsARenamedFileThatAWorkerStillWritesTo() throws IOException {
    append(log, line("a"));
    read();
    append(log, line("b"));
    Path rotated = Files.move(log, log.resolveSibling("php.log.1"));
    append(log, line("c"));
    assertThat(read()).containsExactly("a", "b", "c");
    append(rotated, line("d"));
    Files.move(rotated, log.resolveSibling("php-old.log"));
    assertThat(read()).containsExactly("a", "b", "c", "d");
  }

  @Test
  void readsTheRestFromTheCopyWhenAFileIsTruncatedAndRegrows() throws IOException {
    append(log, line("a"));
    read();
    append(log, line("b"));
    Files.copy(log, log.resolveSibling("php.log.1"));
    Files.writeString(log, line("c") + line("d") + line("e"));
    assertThat(read()).containsExactly("a", "b", "c", "d", "e");
  }

  @Test
  void aBrokenLinkBesideARotatedFileLosesNoLine() throws IOException {
    append(log, line("a"));
    read();
    append(log, line("b"));
    Files.move(log, log.resolveSibling("php.log.1"));
    Files.copy(log.resolveSibling("php.log.1"), log.resolveSibling("php.log.2"));
    Files.delete(log.resolveSibling("php.log.1"));
    Files.createSymbolicLink(log.resolveSibling("loop"), Path.of("loop"));

    assertThat(read()).containsExactly("a", "b");
  }

  @Test
  void aFileThatCouldNotBeReadForAWhileKeepsItsPlace() throws IOException {
    append(log, line("a"));
    read();
    Path away = Files.move(log, root.resolve("away"));
    Files.createSymbolicLink(log, log.getFileName());
    read();
    assertThat(state(Side.LEGACY).known()).isFalse();

    Files.move(away, log, StandardCopyOption.REPLACE_EXISTING);
    append(log, line("b"));

    assertThat(read()).containsExactly("a", "b");
  }

  @Test
  void readersThatRaceStoreEachLineOnce() throws IOException {
    append(log, (line("a") + "oops\n").repeat(2000));
    Stream.generate(() -> CompletableFuture.runAsync(this::read, task -> new Thread(task).start()))
        .limit(4)
        .toList()
        .forEach(CompletableFuture::join);
    assertThat(read()).hasSize(2000);
    assertThat(
            place.entries(BlockEntry.Kind.BAD_LINES).stream()
                .mapToLong(ShadowWriterFixture.Seen::count)
                .sum())
        .isEqualTo(2000);
  }

  @Test
  void refusesOneFileAsTwoSidesEvidence() throws IOException {
    append(log, line("a"));
    read();
    assertThat(state(Side.CANDIDATE).doubt()).isEqualTo("No file matches logs/**/jvm.log.");
    Files.createSymbolicLink(log.resolveSibling("jvm.log"), log);
    assertThat(read()).containsExactly("a");
    assertThat(state(Side.CANDIDATE).known()).isFalse();
  }
}
