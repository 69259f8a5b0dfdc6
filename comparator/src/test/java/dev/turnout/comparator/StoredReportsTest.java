package dev.turnout.comparator;

import static dev.turnout.messages.Side.LEGACY;
import static dev.turnout.messages.Side.SHADOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.comparator.render.ReportIndex;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * A folder as a router of commit ae7508e wrote it. Its route had share 20 in the file, a shadow
 * that doubled one email in ten, and was rolled back during the second report's day.
 */
class StoredReportsTest extends ReportHarnessTest {
  private static final Instant NEXT_NIGHT = Instant.parse("2027-01-05T13:45:00Z");

  private Path stored;
  private Path directory;

  @BeforeEach
  void copyTheFolder() throws IOException, URISyntaxException {
    given("mirror: 100\nreports: {at: \"13:45\"}");
    stored = Path.of(StoredReportsTest.class.getResource("stored-reports").toURI());
    directory = Files.createDirectories(harness.config.reports().directory());
    try (Stream<Path> files = Files.list(stored)) {
      for (Path file : files.toList()) {
        Files.copy(file, directory.resolve(file.getFileName()));
      }
    }
  }

  @Test
  void theyAreListedWithTheShareInEffect() throws IOException {
    assertThat(new ReportFolder(directory).lines(10))
        .extracting(ReportIndex.Line::file, ReportIndex.Line::verdict, ReportIndex.Line::share)
        .containsExactly(
            tuple("report-2027-01-04.html", "inconclusive", "0%"),
            tuple("report-2027-01-03.html", "inconclusive", "20% in the file"));
  }

  @Test
  void theNextReportFollowsOnAndLeavesThemAsTheyAre() throws IOException {
    double minutesAgo = Duration.between(NEXT_NIGHT, harness.now).toMinutes() + 60.0;
    for (int i = 0; i < 100; i++) {
      String id = "m-" + i;
      harness.route(minutesAgo, LEGACY, id, id);
      harness.route(minutesAgo, SHADOW, id, id);
      harness.report(minutesAgo, LEGACY, id, "success", "'effects':[{'type':'email'}]");
      harness.report(
          minutesAgo, SHADOW, id, "success", "'effects':[{'type':'email'},{'type':'email'}]");
    }
    harness.save();

    List<Path> written = new NightlyReport(harness.store).writeIfDue(harness.config, NEXT_NIGHT);

    assertThat(written).containsExactly(directory.resolve("report-2027-01-05.html"));
    assertThat(written.get(0))
        .content()
        .contains(
            "href=\"report-2027-01-04.html\"",
            "More common: effects only on the shadow (100 of 200), against before (33 of 298).",
            "Gone: a value difference in email.coupon of effects.");
    assertThat(directory.resolve("index.html"))
        .content()
        .containsSubsequence("2027-01-05.html", "2027-01-04.html", "2027-01-03.html");
    for (String name : List.of("report-2027-01-04.html", "report-2027-01-04.md")) {
      assertThat(directory.resolve(name)).hasSameBinaryContentAs(stored.resolve(name));
    }
    assertThat(new ReportFolder(directory).page("report-2027-01-04.html")).isPresent();
    assertHasFields(
        ReportJson.MAPPER.readTree(directory.resolve("report-2027-01-05.json").toFile()),
        ReportJson.MAPPER.readTree(stored.resolve("report-2027-01-04.json").toFile()));
  }

  /** Scripts read the fields that the stored report has. */
  private static void assertHasFields(JsonNode now, JsonNode then) {
    Stream.of(
            "",
            "/checks/0",
            "/sides/legacy",
            "/job_types/order.paid/legacy",
            "/effects",
            "/pairs",
            "/timeline")
        .map(part -> "/routes/orders" + part)
        .forEach(
            part ->
                assertThat(now.at(part).fieldNames())
                    .toIterable()
                    .as(part)
                    .containsAll(() -> then.at(part).fieldNames()));
  }
}
