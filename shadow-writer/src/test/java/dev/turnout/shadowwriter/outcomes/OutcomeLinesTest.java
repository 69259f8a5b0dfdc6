package dev.turnout.shadowwriter.outcomes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.messages.Side;
import dev.turnout.shadowwriter.ShadowWriterFixture;
import dev.turnout.store.blocks.AttemptResult;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.ReportedOutcome;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutcomeLinesTest {
  @TempDir Path folder;

  private static ReportedOutcome parse(String line) throws BadLineException {
    byte[] bytes = ("  " + line).getBytes(UTF_8);
    return new OutcomeParser(ZoneId.of("Europe/Berlin")).parse(bytes, 2, bytes.length, 5, 0);
  }

  private static List<ReportedOutcome> laravel(String file) throws Exception {
    List<ReportedOutcome> outcomes = new ArrayList<>();
    try (InputStream in = OutcomeLinesTest.class.getResourceAsStream("/outcomes/" + file)) {
      LineReader lines = new LineReader(in, 0);
      while (lines.next()) {
        outcomes.add(
            new OutcomeParser(ZoneOffset.UTC).parse(lines.bytes(), lines.from(), lines.to(), 0, 0));
      }
    }
    return outcomes;
  }

  @Test
  void readsBothMonologFormatsAsTheSameAttempts() throws Exception {
    List<ReportedOutcome> json = laravel("laravel-hook.jsonl");
    assertThat(
            json.stream()
                .collect(Collectors.groupingBy(ReportedOutcome::result, Collectors.counting())))
        .isEqualTo(
            Map.of(AttemptResult.SUCCESS, 17L, AttemptResult.RETRY, 8L, AttemptResult.FAILED, 4L));
    assertThat(laravel("laravel-hook.log").stream().map(ReportedOutcome::fingerprint).toList())
        .isEqualTo(json.stream().map(ReportedOutcome::fingerprint).toList());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"2027-01-31T14:05:00.250Z\"",
        "\"2027-01-31T15:05:00.250999+01:00\"",
        "\"2027-01-31T09:05:00,25-0500\"",
        "\"2027-01-31T16:05:00.25+02\"",
        "\"2027-01-31 15:05:00.250\"",
        "\"2027-01-31 14:05:00.250 UTC\"",
        "\"2027-01-31 15:05:00.250 +0100\"",
        "\"2027-01-31T15:05:00.250+01:00[Europe/Paris]\"",
        "{\"date\":\"2027-01-31 23:05:00.250000\",\"timezone_type\":3,\"timezone\":\"Asia/Tokyo\"}",
        "\"2027/01/31 15:05:00.25\"",
        "\"2027-01-31 15:05:00.25 +0100 CET\"",
        "1801404300.25",
        "1.80140430025E9",
        "1801404300250",
        "\"1801404300250000\""
      })
  void readsTimesAsLoggersWriteThem(String time) throws BadLineException {
    assertThat(
            Instant.ofEpochMilli(parse("{\"outcome\":\"success\",\"time\":" + time + "}").time()))
        .isEqualTo("2027-01-31T14:05:00.250Z");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "Sun, 31 Jan 2027 14:05:00 GMT",
        "Sun, 31 Jan 2027 15:05:00 +0100",
        "31-Jan-2027 15:05:00 Europe/Paris"
      })
  void readsTimesWithTheMonthsName(String time) throws BadLineException {
    assertThat(parse("[" + time + "] {\"outcome\":\"SUCCESS\"}").time()).isEqualTo(1801404300000L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0001-01-01T00:00:00Z", "1970-01-01 00:00:00", "9999-12-31T23:59:59Z"})
  void anUnsetTimeIsNoTime(String time) throws BadLineException {
    ReportedOutcome outcome = parse("{\"outcome\":\"failed\",\"time\":\"" + time + "\"}");

    assertThat(outcome.timed()).isFalse();
    assertThat(outcome.time()).isEqualTo(5);
  }

  @Test
  void namesTheLimitsThatALineIsPast() throws BadLineException {
    IntFunction<String> nested =
        depth ->
            "{\"outcome\":\"failed\",\"effects\":"
                + "[".repeat(depth - 1)
                + "]".repeat(depth - 1)
                + "}";

    assertThat(parse(nested.apply(1000)).result()).isEqualTo(AttemptResult.FAILED);
    assertThatThrownBy(() -> parse(nested.apply(1001))).hasMessageContaining("1,000 levels");

    IntFunction<String> named = size -> "{\"outcome\":\"failed\",\"" + "n".repeat(size) + "\":1}";
    assertThat(parse(named.apply(2048)).result()).isEqualTo(AttemptResult.FAILED);
    assertThatThrownBy(() -> parse(named.apply(2049))).hasMessageContaining("2,048 bytes");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"{\"error\":{\"code\":5}}", "{\"outcome\":\"success\"}", "{\"message_id\":\"b\"}"})
  void findsTheContextAfterAMessageThatQuotesJson(String quoted) throws BadLineException {
    ReportedOutcome outcome =
        parse(
            "[2027-01-31 15:05:00] app.ERROR: Gateway said "
                + quoted
                + " {\"message_id\":\"a\",\"outcome\":\"failed\",\"effects\":[1]} {\"pid\":7}");
    assertThat(outcome.messageId()).isEqualTo("a");
    assertThat(outcome.result()).isEqualTo(AttemptResult.FAILED);
    assertThat(outcome.effects()).asString(UTF_8).isEqualTo("[1]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"NaN", "Infinity", "-3"})
  void keepsAnOutcomeWhoseMeasurementFailed(String duration) throws BadLineException {
    ReportedOutcome outcome = parse("{\"outcome\":\"failed\",\"duration_ms\":" + duration + "}");
    assertThat(outcome.result()).isEqualTo(AttemptResult.FAILED);
    assertThat(outcome.measures()[0]).isNaN();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'duration_ms':'n/a'",
        "'duration_ms':'6,8','db_ms':[1],'cpu_ms':{'user':1},'memory_bytes':true",
        "'attempt':'first'",
        "'time':'01/02/2027'",
        "'time':'2027-02-30T00:00:00.5Z'",
        "'time':20270131140500",
        "'time':[2027],'timestamp':{'seconds':[1]}",
        "'trace_id':[1],'error_type':{'class':'E'},'job_type':[],'key':{},'version':{'major':1}",
        "'version':' '"
      })
  void aBadOptionalFieldIsAbsent(String fields) throws BadLineException {
    assertThat(failure(fields))
        .usingRecursiveComparison()
        .ignoringFields("fingerprint")
        .withComparatorForType(Float::compare, Float.class)
        .isEqualTo(failure("'other':1"));
  }

  @Test
  void theLoggersTimeStandsInForAnUnreadableOne() throws BadLineException {
    assertThat(failure("'time':'n/a','timestamp':1801404300").time()).isEqualTo(1801404300000L);
  }

  @Test
  void aVersionThatIsANumberKeepsItsText() throws BadLineException {
    assertThat(failure("'version':1.10").version()).isEqualTo("1.10");
  }

  @Test
  void aLineKeepsTheFingerprintThatTheFirstReleaseStored() throws BadLineException {
    assertThat(failure("'time':1801404300,'db_ms':2").fingerprint())
        .isEqualTo(6789390211334881503L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"version", "attempt_nonce", "time"})
  void attemptsThatDifferOnlyInThisFieldAreTwo(String name) throws BadLineException {
    assertThat(failure("'" + name + "':'a'").fingerprint())
        .isEqualTo(failure("'" + name + "':'a'").fingerprint())
        .isNotEqualTo(failure("'" + name + "':'b'").fingerprint());
  }

  /** With single quotes for double ones. */
  private static ReportedOutcome failure(String fields) throws BadLineException {
    return parse(("{'message_id':'a','outcome':'failed'," + fields + "}").replace('\'', '"'));
  }

  @Test
  void keepsNumbersInIdsRowsAndEffectsAsWritten() throws BadLineException {
    ReportedOutcome outcome =
        parse(
            "{\"message_id\":12345678901234567890123,\"outcome\":\"Failed\",\"attempt\":\"2\",\"rows\":{\"t\":[{\"n\":0.10}]},\"effects\":[1.50]}");
    assertThat(outcome.messageId()).isEqualTo("12345678901234567890123");
    assertThat(outcome.attempt()).isEqualTo(2);
    assertThat(outcome.rows()).asString(UTF_8).isEqualTo("{\"t\":[{\"n\":0.10}]}");
    assertThat(outcome.effects()).asString(UTF_8).isEqualTo("[1.50]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{\"message_id\":\"a\",\"outcome\":\"ok\"}|use success, retry or failed|true",
        "{\"message_id\":\"a\"}|no `outcome`|true",
        "{\"message_id\":\"a\",\"outc|cut short|true",
        "{\"outcome\":\"success\"}{\"outcome\":\"failed\"}|more than one|true",
        "[{\"outcome\":\"success\"}]|one JSON object per line|true",
        "{\"outcome\":\"success\",\"rows\":[{}]}|`rows`|true",
        "{\"outcome\":\"success\",\"effects\":\"n/a\"}|`effects`|true",
        "{\"outcome\":\"success\",\"message_id\":[1]}|`message_id`|true",
        "{\"message\":\"Cache warmed\",\"context\":{\"key\":[1]}}|no `outcome`|false",
        "{\"fields\":{\"outcome\":\"failed\"}}|or of `context`|true",
        "{\"Outcome\":\"Failed\"}|lower-case|true",
        "level=error outcome=failed|JSON object|true",
        "at App.run(App.java:1)|not JSON|false"
      })
  void saysWhyALineIsBad(String line, String why, boolean suspect) {
    assertThatThrownBy(() -> parse(line))
        .hasMessageContaining(why)
        .matches(bad -> ((BadLineException) bad).suspect() == suspect);
  }

  @Test
  void countsEveryLineOfARequest() {
    String good = "{\"message_id\":\"a\",\"outcome\":\"success\"}";
    String body =
        "\uFEFF"
            + good
            + "\r\n\r\n"
            + "x".repeat(LineReader.MAX_BYTES + 9)
            + "\n"
            + "oops\noops\roops\r\n".repeat(10)
            + good;
    try (ShadowWriterFixture place = new ShadowWriterFixture(folder)) {
      IngestResult result =
          new OutcomeIntake(place.store)
              .ingest(place.route, Side.LEGACY, new ByteArrayInputStream(body.getBytes(UTF_8)));
      assertThat(result.accepted()).isEqualTo(2);
      assertThat(result.bad()).isEqualTo(31);
      assertThat(result.problems().get(0)).isEqualTo("line 3: it is longer than 4 MiB");
      assertThat(
              place.entries(BlockEntry.Kind.BAD_LINES).stream()
                  .mapToLong(ShadowWriterFixture.Seen::count)
                  .sum())
          .isEqualTo(31);
    }
  }
}
