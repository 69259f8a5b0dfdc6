package dev.turnout.app.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.connections.Url;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the tutorial's commands on a copy of the sources. Maven installs into a repository of the
 * test's own, so the example is built as any outside project is: on the installed artifacts alone.
 */
class TutorialTest {
  private static final Path PAGE = Scratch.checkout().resolve("docs/tutorial.md");

  @Test
  void showsTheExamplesOwnCode() throws IOException {
    Path example = Scratch.checkout().resolve("examples/invoices");
    String sources =
        Files.readString(example.resolve("laravel/app/Jobs/SendInvoice.php"))
            + Files.readString(example.resolve("java/src/main/java/shop/InvoiceWorker.java"))
            + Files.readString(example.resolve("turnout.yaml"));
    assertThat(sources).doesNotContain("Attempt::", "isShadow", "rows:", "ignore:");
    assertThat(blocks("java|php|yaml"))
        .hasSize(5)
        .allSatisfy(code -> assertThat(sources).containsIgnoringWhitespaces(code));
  }

  @Test
  void goesFromShadowToAHundredPercent() throws IOException {
    follow(copyOfTheSources(), TestDatabase.Kind.POSTGRESQL.create(), UnaryOperator.identity());
  }

  /** The same steps with the Spring Boot port, whose only database setting is Spring's own. */
  @ParameterizedTest
  @ValueSource(strings = {"3.5.16", "4.0.11", "4.2.1"})
  @Tag("slow")
  void soDoesASpringBootApplication(String boot) throws IOException {
    Path copy = copyOfTheSources();
    Path pom = copy.resolve("examples/invoices/spring/pom.xml");
    Files.writeString(
        pom,
        Files.readString(pom)
            .replaceFirst("(?<=starter-parent</artifactId>\\s{1,9}<version>)[^<]+", boot));
    TestDatabase database = TestDatabase.Kind.POSTGRESQL.create();
    Url url = Url.parse(database.url());
    String dataSource =
        "SPRING_DATASOURCE_URL=jdbc:postgresql://%s/%s SPRING_DATASOURCE_USERNAME=%s SPRING_DATASOURCE_PASSWORD=%s"
            .formatted(url.hosts(), url.path(), url.user(), url.password());
    follow(
        copy,
        database,
        steps ->
            steps
                .replace("-pl worker,", "-pl spring-boot-starter,")
                .replace("-f java", "-f spring")
                .replace("java/target", "spring/target")
                .replace("TURNOUT_DATABASE=$DATABASE_URL", dataSource));
  }

  private static void follow(Path copy, TestDatabase database, UnaryOperator<String> edit)
      throws IOException {
    Path example = copy.resolve("examples/invoices");
    String admin = "127.0.0.1:" + Ports.free();
    Files.writeString(
        example.resolve("turnout.yaml"),
        "admin: {listen: \"" + admin + "\"}\n",
        StandardOpenOption.APPEND);
    // The first block names the reader's own servers.
    String steps =
        blocks("sh").stream()
            .skip(1)
            .collect(Collectors.joining())
            .replace("127.0.0.1:8480", admin)
            .replace("127.0.0.1:8490", "127.0.0.1:" + Ports.free());
    Command run;
    try (RedisServer redis = new RedisServer()) {
      // At its limit, timeout ends the whole process group.
      ProcessBuilder bash =
          new ProcessBuilder(
                  "timeout",
                  "540",
                  "bash",
                  "-exc",
                  "trap 'kill $(jobs -p) 2>/dev/null || true; tail -n 20 logs/*.log' EXIT\n"
                      + edit.apply(steps))
              .directory(copy.toFile());
      bash.environment()
          .putAll(
              Map.of(
                  "REDIS_URL",
                  redis.url(),
                  "DATABASE_URL",
                  database.url(),
                  "PATH",
                  launcher() + File.pathSeparator + System.getenv("PATH"),
                  "JAVA_TOOL_OPTIONS",
                  "-XX:+UseSerialGC -XX:TieredStopAtLevel=1",
                  "MAVEN_OPTS",
                  "-Dmaven.repo.local=" + repositoryWithoutTurnout()));
      run = Command.run(bash).assertExit(0);
    }

    assertThat(run.out())
        .containsSubsequence(
            "200 orders, 200 invoices", "400 orders, 400 invoices", "600 orders, 600 invoices");
    assertThat(database.query("SELECT count(*), count(DISTINCT order_id) FROM invoices"))
        .containsExactly(List.of("600", "600"));
    // The shadow left nothing in the shared rows, and charged nobody.
    assertThat(
            database.query(
                "SELECT count(*), sum(qty) - (SELECT sum(1000 - qty) FROM stock),"
                    + " sum(i.net_cents + vat_cents) - (SELECT sum(spent) FROM customers)"
                    + " FROM invoices i JOIN orders o ON o.id = order_id WHERE paid"))
        .containsExactly(List.of("585", "0", "0"));
    assertThat(Files.readAllLines(example.resolve("logs/payments.log")))
        .filteredOn(line -> line.endsWith(" Accepted"))
        .hasSize(600);
    Map<Integer, String> senders = senders(example.resolve("mail"));
    assertThat(senders)
        .hasSize(600)
        .allSatisfy(
            (order, sender) -> {
              int share = order <= 200 ? 0 : order <= 400 ? 10 : 100;
              assertThat(sender)
                  .isEqualTo(
                      new TestMessage(0, order.toString()).bucket("invoices") < share * 100
                          ? "Java"
                          : "PHP");
            });
    assertThat(run.out().lines())
        .filteredOn(line -> line.matches("Verdict on invoices: (PASS|ABORT)"))
        .containsExactly("Verdict on invoices: PASS", "Verdict on invoices: PASS");
    assertThat(run.out())
        .containsPattern("outcomes,\\s+changes\\s+and\\s+calls\\s+of\\s+\\d{3}\\s+rewound");
  }

  private static List<String> blocks(String languages) throws IOException {
    return Pattern.compile("(?ms)^```(?:" + languages + ")\n(.*?)^```")
        .matcher(Files.readString(PAGE))
        .results()
        .map(block -> block.group(1))
        .toList();
  }

  /** By order. Two emails for one order fail here. */
  private static Map<Integer, String> senders(Path mail) throws IOException {
    Map<Integer, String> senders = new HashMap<>();
    for (File file : mail.toFile().listFiles()) {
      Matcher email =
          Pattern.compile("order (\\d+)\nX-Mailer: (\\w+)")
              .matcher(Files.readString(file.toPath()));
      assertThat(email.find()).isTrue();
      assertThat(senders.put(Integer.valueOf(email.group(1)), email.group(2))).isNull();
    }
    return senders;
  }

  private static Path copyOfTheSources() {
    Path copy = Scratch.folder("sources");
    String leftOut =
        Stream.of("target", ".git", "*.db*", "./examples/invoices/logs", "./examples/invoices/mail")
            .map(name -> "--exclude='" + name + "'")
            .collect(Collectors.joining(" "));
    Command.run(
            "bash",
            "-c",
            "tar -C \"$0\" -c " + leftOut + " . | tar -C \"$1\" -x",
            Scratch.checkout().toString(),
            copy.toString())
        .assertExit(0);
    return copy;
  }

  /** A {@code turnout} command on this class path, which saves building the application again. */
  private static Path launcher() throws IOException {
    Path file = Scratch.folder("bin").resolve("turnout");
    Files.writeString(
        file,
        "#!/bin/sh\nexec '%s' -cp '%s' dev.turnout.app.Main \"$@\"\n"
            .formatted(String.join("' '", Server.java()), System.getProperty("java.class.path")));
    assertThat(file.toFile().setExecutable(true)).isTrue();
    return file.getParent();
  }

  /** Links to what Maven has already downloaded. */
  private static Path repositoryWithoutTurnout() throws IOException {
    Path usual =
        Path.of(
            System.getProperty(
                "localRepository", System.getProperty("user.home") + "/.m2/repository"));
    Path own = Scratch.folder("repository");
    for (String group : usual.toFile().list((folder, name) -> !name.equals("dev"))) {
      Files.createSymbolicLink(own.resolve(group), usual.resolve(group));
    }
    Files.createSymbolicLink(
        Files.createDirectory(own.resolve("dev")).resolve("failsafe"),
        usual.resolve("dev/failsafe"));
    return own;
  }
}
