package dev.turnout.comparator;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.comparator.render.ReportIndex;
import dev.turnout.comparator.report.Report;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the nightly reports on disk, one file per date and format. It leaves other files alone. */
public final class ReportFolder {
  private static final Logger LOG = LoggerFactory.getLogger(ReportFolder.class);
  private static final Pattern NAME =
      Pattern.compile("report-(\\d{4}-(?:0[1-9]|1[0-2])-[0-3]\\d)\\.json");
  // JSON is written last, because a report counts as complete once its JSON file exists.
  private static final List<ReportFormat> FORMATS =
      List.of(ReportFormat.HTML, ReportFormat.MARKDOWN, ReportFormat.JSON);

  private final Path folder;

  public ReportFolder(Path folder) {
    this.folder = folder;
  }

  /** Newest first. */
  List<LocalDate> dates() throws IOException {
    if (!Files.isDirectory(folder)) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(folder)) {
      return files
          .map(file -> NAME.matcher(String.valueOf(file.getFileName())))
          .filter(Matcher::matches)
          .flatMap(name -> date(name.group(1)))
          .sorted(Comparator.reverseOrder())
          .toList();
    }
  }

  /** Empty for a day that does not exist: Turnout did not write that file. */
  private static Stream<LocalDate> date(String text) {
    try {
      return Stream.of(LocalDate.parse(text));
    } catch (DateTimeParseException e) {
      return Stream.empty();
    }
  }

  Optional<PastReport> lastBefore(Instant time) {
    try {
      return dates().stream().flatMap(this::read).filter(past -> past.endsBefore(time)).findFirst();
    } catch (IOException e) {
      LOG.warn("Earlier reports in {} cannot be listed.", folder);
      return Optional.empty();
    }
  }

  Path write(LocalDate date, Report report) throws IOException {
    Files.createDirectories(folder);
    for (ReportFormat format : FORMATS) {
      replace(file(date, format), format.render(report));
    }
    return file(date, ReportFormat.HTML);
  }

  void delete(LocalDate date) throws IOException {
    for (ReportFormat format : FORMATS) {
      Files.deleteIfExists(file(date, format));
    }
  }

  void writeIndex() throws IOException {
    replace(folder.resolve("index.html"), ReportIndex.html(lines(Integer.MAX_VALUE)));
  }

  /** Finds a report or the index by the file name that {@link #lines} and the index link to. */
  public Optional<Path> page(String name) {
    boolean ours =
        name.equals("index.html") || NAME.matcher(name.replaceFirst("html$", "json")).matches();
    return ours && name.endsWith(".html")
        ? Optional.of(folder.resolve(name)).filter(Files::isRegularFile)
        : Optional.empty();
  }

  /** One line for each route of the newest {@code reports} reports. */
  public List<ReportIndex.Line> lines(int reports) throws IOException {
    return dates().stream()
        .limit(reports)
        .flatMap(this::read)
        .flatMap(
            past ->
                past.json()
                    .path("routes")
                    .propertyStream()
                    .map(route -> line(past.date(), route.getKey(), route.getValue())))
        .toList();
  }

  private ReportIndex.Line line(LocalDate date, String name, JsonNode route) {
    return new ReportIndex.Line(
        date,
        String.valueOf(file(date, ReportFormat.HTML).getFileName()),
        name,
        route.path("verdict").asText(),
        route.path("share").asText(),
        route.path("summary").asText());
  }

  private Stream<PastReport> read(LocalDate date) {
    Path file = file(date, ReportFormat.JSON);
    try {
      return Stream.of(new PastReport(date, ReportJson.MAPPER.readTree(file.toFile())));
    } catch (IOException e) {
      LOG.warn("The earlier report {} cannot be read, and is left out.", file);
      return Stream.empty();
    }
  }

  private Path file(LocalDate date, ReportFormat format) {
    return folder.resolve("report-" + date + "." + format.extension());
  }

  /** Writes a temporary file and renames it, so that readers never see a partial report. */
  private static void replace(Path file, String text) throws IOException {
    Path partial = file.resolveSibling("." + file.getFileName() + ".partial");
    Files.write(partial, text.getBytes(UTF_8));
    Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
  }
}
