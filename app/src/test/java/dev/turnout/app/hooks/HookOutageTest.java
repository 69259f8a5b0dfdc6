package dev.turnout.app.hooks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.app.hooks.HookPackages.Source;
import dev.turnout.testkit.OutcomeServer;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.redis.RedisServer;
import java.io.IOException;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each hook, installed from a path, against a router that fails. */
class HookOutageTest {
  private final OutcomeServer router = new OutcomeServer();
  private final String queue = "q" + UUID.randomUUID().toString().substring(0, 8);

  @AfterEach
  void stop() {
    router.close();
  }

  @ParameterizedTest
  @EnumSource
  void aWorkerRepeatsItsLinesUnchangedAndSendsThemAsItExits(Framework framework)
      throws IOException {
    FrameworkApp app = framework.install(Source.PATH).with("TURNOUT_OUTCOMES", router.url());
    framework.dispatch(app, queue, "1:ok", "2:ok", "3:ok");
    router.answer(503);

    try (Server worker = framework.work(app, queue)) {
      worker.awaitThat(
          "every job has run, and a post has failed",
          () ->
              worker.log().contains(": 503")
                  && (app.journal().size() == 3
                      || router.posts().stream()
                          .anyMatch(post -> post.body().lines().count() == 3)));
      router.answer(200);
      assertThat(worker.stop()).as(worker.log()).isZero();
      assertThat(worker.log()).containsOnlyOnce("outcomes are not being recorded");
    }

    assertThat(router.stored()).hasSize(3);
    assertThat(router.posts().stream().flatMap(post -> post.body().lines()).distinct()).hasSize(3);
  }

  @Test
  void laravelKeepsTheUrlAndTokenInItsCachedConfiguration() throws IOException {
    FrameworkApp app = Framework.LARAVEL.install(Source.PATH).with("QUEUE", queue);
    Scratch.write(
        app.folder().resolve("laravel-app/bootstrap/app.php"),
        """
        <?php
        $app = new Illuminate\\Foundation\\Application(dirname(__DIR__));
        $app->singleton(Illuminate\\Contracts\\Console\\Kernel::class, Illuminate\\Foundation\\Console\\Kernel::class);
        return $app;
        """);
    app.with("TURNOUT_OUTCOMES", router.url())
        .with("TURNOUT_OUTCOMES_TOKEN", "secret")
        .run("config:cache");
    Framework.LARAVEL.dispatch(app, queue, "1:ok");

    app.with("TURNOUT_OUTCOMES", "").work("--once").assertExit(0);

    assertThat(router.posts())
        .extracting(OutcomeServer.Post::authorization)
        .containsExactly("Bearer secret");
  }

  @Test
  void aLaravelWorkerThatDiesSendsItsLastAttempt() throws IOException {
    FrameworkApp app =
        Framework.LARAVEL
            .install(Source.PATH)
            .with("QUEUE", queue)
            .with("TURNOUT_OUTCOMES", router.url());
    Framework.LARAVEL.dispatch(app, queue, "1:ok", "2:exit", "3:ok", "4:hang");

    app.work().assertExit(3);
    app.work("--timeout=1");

    assertThat(router.stored())
        .extracting(line -> line.get("error_type").asText(""))
        .containsExactly("", "WorkerDied", "", "Timeout");
  }

  @Test
  void theBuiltGemReportsToo() {
    FrameworkApp app =
        new HookPackages(Source.PATH)
            .gem(FrameworkApp.sidekiq())
            .with("REDIS_URL", RedisServer.shared().url());
    Framework.SIDEKIQ.dispatch(app, queue, "1:ok");

    try (Server worker = Framework.SIDEKIQ.work(app, queue)) {
      worker.awaitThat("the line is written", () -> !app.outcomes(queue).isEmpty());
    }

    assertThat(app.outcomes(queue).get(0).path("outcome").asText()).isEqualTo("success");
  }
}
