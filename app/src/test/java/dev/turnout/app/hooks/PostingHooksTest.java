package dev.turnout.app.hooks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.app.cli.InProcess;
import dev.turnout.app.hooks.HookPackages.Source;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.frameworks.BareHook;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.tls.Certificates;
import dev.turnout.worker.outcomes.OutcomeDestination;
import dev.turnout.worker.outcomes.OutcomeSink;
import dev.turnout.worker.settings.WorkerSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each hook, installed from git, against a real router with TLS and tokens. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PostingHooksTest {
  private static final String TOKEN = "outcomes-0123456789abcdef0123456789abcdef";

  private final String run = UUID.randomUUID().toString().substring(0, 8);
  private final Turnout turnout = new Turnout();
  private final int port = Ports.free();
  private final Certificates certificates = new Certificates();

  @BeforeAll
  void start() {
    Certificates.Pair server = certificates.issue("localhost", "ec");
    Scratch.write(
        turnout.file(),
        """
        admin:
          listen: 127.0.0.1:%d
          token: control-0123456789abcdef0123456789abcdef
          outcomes_token: %s
          tls: {cert: %s, key: %s}
        routes: {%s, %s}
        """
            .formatted(
                port,
                TOKEN,
                server.cert(),
                server.key(),
                Framework.SIDEKIQ.route("repeats" + run),
                Stream.of(Framework.values())
                    .map(framework -> framework.route(source(framework)))
                    .collect(Collectors.joining(", "))));
    turnout.launch().awaitPort(port);
  }

  @AfterAll
  void stop() {
    turnout.close();
  }

  @ParameterizedTest
  @EnumSource
  void anIdleWorkerHasPostedEachQueuesLinesToItsOwnSide(Framework framework) throws IOException {
    String source = source(framework);
    // Either form of the URL must keep the queues apart.
    String path = framework.ordinal() % 2 == 0 ? "/api/routes/" + source + "/legacy/outcomes" : "";
    FrameworkApp app =
        framework
            .install(Source.GIT)
            .with("TURNOUT_OUTCOMES", "https://localhost:" + port + path)
            .with("TURNOUT_OUTCOMES_TOKEN", TOKEN + "\n")
            .with("TURNOUT_OUTCOMES_CA", certificates.authority());
    framework.dispatch(app, source + ".mail", "8:ok", "9:ok");
    framework.dispatch(app, source, "1:ok", "2:ok", "3:ok");

    try (Server worker =
        framework.work(app, source + ".mail", source + ".legacy", source + ".shadow")) {
      worker.awaitThat("the other queue is refused", () -> worker.log().contains("No side has"));
      worker.awaitThat(
          "both sides have reported",
          () -> {
            JsonNode sides = report(source).path("sides");
            return sides.at("/legacy/success").asInt() >= 3
                && sides.at("/shadow/success").asInt() >= 3;
          });
      assertThat(worker.log()).doesNotContain(TOKEN);
    }

    JsonNode report = report(source);
    assertThat(report.at("/sides/legacy/attempts").asInt()).isEqualTo(3);
    assertThat(report.path("verdict").asText()).isEqualTo("abort");
    assertThat(report.path("checks").findValuesAsText("name")).contains("real_effects");
  }

  @Test
  void linesThatTheLibraryPostsAgainCountOnce() throws IOException {
    String route = "repeats" + run;
    Path root = Scratch.folder("outcomes");
    Command.run(BareHook.PHP.attempts(root, 5, 0, 0, BareHook.Then.EXIT)).assertExit(0);
    byte[] lines = Files.readAllBytes(root.resolve("orders").toFile().listFiles()[0].toPath());
    Map<String, String> settings =
        Map.of(
            "outcomes",
            "https://localhost:" + port,
            "outcomes_token",
            TOKEN,
            "outcomes_ca",
            certificates.authority().toString());

    try (OutcomeSink sink =
        OutcomeDestination.read(WorkerSettings.of(settings, Map.of())).open(route + ".legacy")) {
      sink.write(lines);
      Waits.forThat("they are stored")
          .until(() -> report(route).at("/sides/legacy/attempts").asInt() == 5);
      sink.write(lines);
      sink.write("{\"message_id\":\"last\",\"outcome\":\"failed\"}\n".getBytes(UTF_8));
      Waits.forThat("the repeat is stored")
          .until(() -> report(route).at("/sides/legacy/failed").asInt() == 1);
    }

    assertThat(report(route).at("/sides/legacy/attempts").asInt()).isEqualTo(6);
  }

  private String source(Framework framework) {
    return framework.name().toLowerCase(Locale.ROOT) + run;
  }

  private JsonNode report(String route) {
    return InProcess.turnout(turnout.folder(), "compare", route, "--json")
        .json()
        .at("/routes/" + route);
  }
}
