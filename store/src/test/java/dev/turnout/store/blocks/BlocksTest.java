package dev.turnout.store.blocks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

public class BlocksTest {
  private static final long TIME = 1_800_000_000_000L;

  /** A copy and its outcome, as Turnout 0.1.0 packed them. */
  private static final String FIRST_FORMAT =
      """
      AYoAAAAmAAAAAAIAAABQXBijAQAAAQACAAMAbS0xAQA3AwBkLTIDAGQtMV8AAAACAgIB+lBcGKMBAAAB
      AAMAAwBtLTEBADcDAHQtMSoAAAAAAAAAAgAAAAEAANBAFwAAAHsiaW52b2ljZXMiOlt7ImlkIjo3fV19
      W3sidHlwZSI6ImVtYWlsIn1dCgBvcmRlci5wYWlkBgBidWNrZXQIAERlY2xpbmVk
      """;

  /** What {@link #copyAndOutcome} writes, in the second format. */
  private static final String SECOND_FORMAT =
      """
      AlEAAAAgAAAAAAIABABQXBijAQAAAQACAAMAbS0xAQA3AAAAACwAAAACAgADAFBcGKMBAAAAAAAAAwBt
      LTEAAAAAAQAAAAAAAAABAAAAAAMACgBvcmRlci5wYWlkBgBidWNrZXQCAHYy
      """;

  @Test
  void readsABlockOfTheFirstFormat() {
    BlockReader block = new BlockReader(firstFormat(), 0);
    List<BlockEntry> entries = entries(block);

    assertThat(entries).extracting(BlockEntry::time).containsExactly(TIME, TIME + 250);
    assertThat(entries).extracting(BlockEntry::version).containsExactly(0, 0);
    assertThat(entries.get(0).copiesCandidate()).isFalse();
    BlockEntry outcome = entries.get(1);
    outcome.renameVersion(9);
    assertThat(outcome.version()).isZero();
    assertThat(block.names().get(outcome.label())).isEqualTo("Declined");
    assertThat(outcome.rows()).asString(UTF_8).isEqualTo("{\"invoices\":[{\"id\":7}]}");
    assertThat(outcome.effects()).asString(UTF_8).isEqualTo("[{\"type\":\"email\"}]");
  }

  @Test
  void marksItsBlocksSoThatAnOlderTurnoutRefusesThem() {
    byte[] data = copyAndOutcome();
    assertThat(data[0]).isEqualTo((byte) 3);
    data[0]++;
    assertThatThrownBy(() -> new BlockReader(data, 0)).hasMessageContaining("newer Turnout");
  }

  static Stream<byte[]> keepsAVersionAndTheSideOfACopysOriginal() {
    return Stream.of(Base64.getMimeDecoder().decode(SECOND_FORMAT), copyAndOutcome());
  }

  @ParameterizedTest
  @MethodSource
  void keepsAVersionAndTheSideOfACopysOriginal(byte[] data) {
    BlockReader block = new BlockReader(data, 0);
    List<BlockEntry> entries = entries(block);

    assertThat(entries).extracting(BlockEntry::copiesCandidate).containsExactly(true, false);
    BlockEntry outcome = entries.get(1);
    assertThat(block.names().get(outcome.version())).isEqualTo("v2");
    assertThat(outcome.hasDetails()).isFalse();
    outcome.renameVersion(700);
    assertThat(copyOf(outcome).version()).isEqualTo(700);
  }

  @ParameterizedTest
  @CsvSource({"2999, 0, 2000", "-600000, -600000, -600000", "9000000000, 0, 1048575000"})
  void carriesItsArrivalOutOfItsBlock(long stamp, long time, long arrivedAt) {
    BlockEntry entry = entries(new BlockReader(copyAndOutcome(), 0)).get(0);
    assertThat(entry.arrivedAt()).isEqualTo(TIME);

    entry.stamp(TIME + stamp);

    assertThat(copyOf(entry).time()).isEqualTo(TIME + time);
    assertThat(copyOf(entry).arrivedAt()).isEqualTo(TIME + arrivedAt);
  }

  public static byte[] firstFormat() {
    return Base64.getMimeDecoder().decode(FIRST_FORMAT);
  }

  private static byte[] copyAndOutcome() {
    BlockWriter writer = new BlockWriter();
    Job job = new Job("order.paid", "m-1", 1, "7", null);
    writer.message(
        BlockEntry.Kind.ROUTED,
        TIME,
        new RoutedMessage(job, Side.SHADOW, Reason.BUCKET, null, null, true));
    byte[] none = {};
    writer.outcome(
        Side.SHADOW,
        new ReportedOutcome(
            AttemptResult.SUCCESS,
            TIME,
            true,
            1,
            "m-1",
            null,
            1,
            null,
            null,
            null,
            new float[0],
            none,
            none,
            "v2",
            new byte[0]));
    return writer.drain().get(0).data();
  }

  private static List<BlockEntry> entries(BlockReader block) {
    List<BlockEntry> entries = new ArrayList<>();
    block.forEach(entry -> entries.add(copyOf(entry)));
    return entries;
  }

  private static BlockEntry copyOf(BlockEntry entry) {
    ByteBuffer bytes = BlockEntry.wrap(new byte[entry.length()]);
    entry.copyTo(bytes);
    return new BlockEntry().moveTo(bytes, 0);
  }

  @Test
  void entriesReadBackAcrossBlocksWhateverTheirTexts() {
    Random random = new Random(1);
    String many =
        IntStream.range(0, 1500)
            .mapToObj(i -> "é\0😀".repeat(random.nextInt(200)) + (i % 7 == 0 ? "" : i))
            .collect(Collectors.joining(","));

    AnyEntries.fuzzerTestOneInput(many.getBytes(UTF_8));
    AnyEntries.fuzzerTestOneInput(("€".repeat(100_000) + ",,").getBytes(UTF_8));
  }
}
