package dev.turnout.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.brokers.BrokerException;
import dev.turnout.common.Json;
import dev.turnout.spring.shop.Shop;
import dev.turnout.spring.support.TurnoutSettings;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.MutablePropertySources;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

class SettingsTest {
  /** Has a handler, and nothing else. */
  static class Minimal {
    @TurnoutHandler("task")
    void run(Shop.Task task) {}
  }

  private static ConfigurableApplicationContext start(String... properties) {
    return Applications.of(ListenerOutcomesTest.Defaults.class, Minimal.class)
        .properties("turnout.name=shop", "turnout.outcomes=" + Scratch.folder("outcomes"))
        .properties(properties)
        .run();
  }

  @Test
  void aHandlerWithoutAQueueStopsTheStartUnlessTheStarterIsOff() {
    assertThatThrownBy(SettingsTest::start).rootCause().hasMessageContaining("turnout.live-queue");
    try (ConfigurableApplicationContext application = start("turnout.enabled=false")) {
      assertThat(application.getBeanNamesForType(WorkerLifecycle.class)).isEmpty();
    }
  }

  @Test
  void aRefusedLoginStopsTheStart() {
    String broker = RabbitServer.shared().url().replace(":guest@", ":wrong@");

    assertThatThrownBy(
            () -> start("turnout.broker=" + broker, "turnout.live-queue=a", "turnout.dlq=b"))
        .hasCauseInstanceOf(BrokerException.class);
  }

  @Test
  void propertiesAndVariablesPassThroughInSpringsOrder() {
    StandardEnvironment environment = Applications.environment();
    MutablePropertySources sources = environment.getPropertySources();
    sources.addFirst(
        new MapPropertySource(
            "file",
            Map.of(
                "turnout.timeout",
                "1s",
                "turnout.attempts",
                1,
                "turnout.tls.ca",
                "${home}/ca.pem",
                "home",
                "/etc",
                "turnout.maxWaiting",
                5,
                "turnout.key[0]",
                "a")));
    sources.addFirst(
        new SystemEnvironmentPropertySource(
            "systemEnvironment",
            Map.of(
                "TURNOUT_TIMEOUT",
                "2s",
                "TURNOUT_ATTEMPTS",
                "2",
                "TURNOUT_SHADOW_QUEUE",
                "q",
                "TURNOUT_LIVE_QUEUE",
                "")));
    sources.addFirst(new MapPropertySource("arguments", Map.of("turnout.attempts", "3")));

    TurnoutSettings settings = TurnoutSettings.read(environment);

    assertThat(settings.properties())
        .isEqualTo(
            Map.of(
                "attempts",
                "3",
                "tls.ca",
                "/etc/ca.pem",
                "max-waiting",
                "5",
                "key",
                "a",
                "shadow-queue",
                "q"));
    assertThat(settings.variables()).isEqualTo(Map.of("TURNOUT_TIMEOUT", "2s"));
  }

  @Test
  void theCollectorsAreTheServersOfTelemetrySettings() {
    StandardEnvironment environment = Applications.environment();
    environment
        .getPropertySources()
        .addFirst(
            new MapPropertySource(
                "file",
                Map.of(
                    "management.otlp.tracing.endpoint",
                    "http://${traces}:4318/v1/traces",
                    "traces",
                    "127.0.0.1",
                    "payments.url",
                    "http://127.0.0.1:8080")));

    assertThat(TurnoutSettings.read(environment).collectors())
        .contains(URI.create("http://127.0.0.1:4318"))
        .doesNotContain(URI.create("http://127.0.0.1:8080"));
  }

  @Test
  void everySettingOfTheManualHasMetadata() throws IOException {
    String table =
        Files.readString(Scratch.checkout().resolve("docs/worker.md"))
            .split("## Settings")[1]
            .split("\n## ")[0];
    List<String> settings =
        table
            .lines()
            .filter(line -> line.startsWith("| `"))
            .flatMap(line -> Pattern.compile("`(\\w+)`").matcher(line.split("\\|")[1]).results())
            .map(name -> "turnout." + name.group(1).replace('_', '-'))
            .toList();
    JsonNode metadata =
        Json.MAPPER.readTree(
            Scratch.checkout()
                .resolve(
                    "spring-boot-starter/src/main/resources/META-INF/spring-configuration-metadata.json")
                .toFile());

    assertThat(settings).hasSizeGreaterThan(20).isSubsetOf(metadata.findValuesAsText("name"));
  }
}
