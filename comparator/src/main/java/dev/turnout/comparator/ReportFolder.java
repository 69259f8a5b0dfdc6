package dev.turnout.comparator;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.common.PrivateFiles;
import dev.turnout.comparator.render.Html;
import dev.turnout.comparator.render.Markdown;
import dev.turnout.comparator.render.Page;
import dev.turnout.comparator.render.ReportIndex;
import dev.turnout.comparator.report.Report;
import dev.turnout.comparator.report.ReportText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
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

  /** The newest that ends before a period does, except one that the period extends. */
  Optional<PastReport> lastBefore(Instant from, Instant to) {
    try {
      return dates().stream()
          .flatMap(date -> read(date).stream())
          .filter(past -> past.to().filter(to::isAfter).isPresent())
          .filter(past -> !past.from().equals(Optional.of(from)))
          .findFirst();
    } catch (IOException e) {
      LOG.warn("Earlier reports in {} cannot be listed.", folder);
      return Optional.empty();
    }
  }

  Path write(LocalDate date, Report report) throws IOException {
    PrivateFiles.createFolders(folder);
    for (ReportFormat format : FORMATS) {
      PrivateFiles.replace(file(date, format), format.render(report, links(date, format)));
    }
    return file(date, ReportFormat.HTML);
  }

  List<Page.Link> links(LocalDate date, ReportFormat format) throws IOException {
    return links(date, format, new TreeSet<>(dates()));
  }

  private static List<Page.Link> links(
      LocalDate date, ReportFormat format, NavigableSet<LocalDate> all) {
    List<Page.Link> links = new ArrayList<>(List.of(new Page.Link("All reports", "index.html")));
    LocalDate previous = all.lower(date);
    if (previous != null) {
      links.add(new Page.Link("Previous report: " + previous, name(previous, format)));
    }
    LocalDate next = all.higher(date);
    if (next != null) {
      links.add(new Page.Link("Next report: " + next, name(next, format)));
    }
    return links;
  }

  /** Points each report at the neighbours that it has now, and leaves the rest of it as it is. */
  void relink() throws IOException {
    NavigableSet<LocalDate> all = new TreeSet<>(dates());
    for (LocalDate date : all) {
      for (ReportFormat format : List.of(ReportFormat.HTML, ReportFormat.MARKDOWN)) {
        Path file = file(date, format);
        try {
          String page = Files.readString(file);
          List<Page.Link> links = links(date, format, all);
          String linked =
              format == ReportFormat.HTML ? Html.relink(page, links) : Markdown.relink(page, links);
          if (!linked.equals(page)) {
            PrivateFiles.replace(file, linked);
          }
        } catch (IOException e) {
          LOG.debug("The links of {} stay as they are.", file, e);
        }
      }
    }
  }

  void delete(LocalDate date) throws IOException {
    for (ReportFormat format : FORMATS) {
      Files.deleteIfExists(file(date, format));
    }
  }

  void writeIndex() throws IOException {
    PrivateFiles.replace(folder.resolve("index.html"), ReportIndex.html(lines(Integer.MAX_VALUE)));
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
        .flatMap(date -> read(date).stream())
        .flatMap(
            past ->
                past.json()
                    .path("routes")
                    .propertyStream()
                    .map(route -> line(past, route.getKey())))
        .toList();
  }

  private static ReportIndex.Line line(PastReport past, String name) {
    JsonNode route = past.route(name);
    JsonNode situation = past.json().path("situations").path(name);
    return new ReportIndex.Line(
        past.date(),
        name(past.date(), ReportFormat.HTML),
        name,
        situation.path("severity").asText(),
        situation.path("headline").asText(),
        route.path("verdict").asText(),
        past.inEffect(name, "share")
            .map(ReportText::share)
            .orElse(route.path("share").asText() + "% in the file"),
        route.path("summary").asText());
  }

  /** Empty when there is none, or it cannot be read. */
  Optional<PastReport> read(LocalDate date) {
    Path file = file(date, ReportFormat.JSON);
    try {
      return Optional.of(
          new PastReport(date, ReportJson.MAPPER.readTree(Files.readAllBytes(file))));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      LOG.warn("The earlier report {} cannot be read, and is left out.", file);
      return Optional.empty();
    }
  }

  Path file(LocalDate date, ReportFormat format) {
    return folder.resolve(name(date, format));
  }

  private static String name(LocalDate date, ReportFormat format) {
    return "report-" + date + "." + format.extension();
  }
}
