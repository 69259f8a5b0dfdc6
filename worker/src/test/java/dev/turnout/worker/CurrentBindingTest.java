package dev.turnout.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.TestJson;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Binds messages that were captured from today's frameworks. */
class CurrentBindingTest {
  private static final String FILE = "messages/src/test/resources/current-envelopes.jsonl";

  record Numbered(long orderId) {}

  record Named(String orderId) {}

  record Charge(int orderId, String mode) {}

  record Model(long id) {}

  record SyncModel(Model order) {}

  record Reference(String region, int orderId) {}

  record SyncReference(Reference order) {}

  record Import(Numbered data) {}

  record Keywords(Charge kwargs) {}

  record Positional(List<String> args) {}

  record ActiveJob(List<Numbered> args) {}

  static Stream<Arguments> payloads() {
    return Stream.of(
        Arguments.of("laravel-13-database-private", new Named("ORD-1003")),
        Arguments.of("laravel-13-database-model", new SyncModel(new Model(501))),
        Arguments.of("laravel-13-database-array", new Import(new Numbered(1009))),
        Arguments.of("laravel-13-redis-big-int", new Numbered(9007199254740993L)),
        Arguments.of("symfony-7-doctrine-php-signed-retry", new Charge(2009, "flaky")),
        Arguments.of("symfony-7-doctrine-json-signed-retry", new Charge(2009, "flaky")),
        Arguments.of("symfony-7-doctrine-php-inherited-private", new Numbered(2003)),
        Arguments.of("symfony-7-doctrine-php-nested", new SyncReference(new Reference("eu", 2007))),
        Arguments.of("symfony-7-redis-php-protected", new Named("ORD-2002")),
        Arguments.of("symfony-7-redis-json-protected", new Named("ORD-2002")),
        Arguments.of("celery-5.6-redis-kwargs", new Keywords(new Charge(4001, "ok"))),
        Arguments.of("celery-5.6-redis-compressed", new Keywords(new Charge(4003, "compressed"))),
        Arguments.of("sidekiq-8-redis-args", new Positional(List.of("5001", "ok"))),
        Arguments.of("sidekiq-8-redis-active-job", new ActiveJob(List.of(new Numbered(5002)))));
  }

  @ParameterizedTest
  @MethodSource("payloads")
  void aHandlerGetsWhatWasDispatched(String name, Object payload) throws IOException {
    JsonNode captured =
        Files.readAllLines(Scratch.checkout().resolve(FILE)).stream()
            .map(TestJson::parse)
            .filter(line -> line.get("name").asText().equals(name))
            .findFirst()
            .orElseThrow();
    String body =
        new String(Base64.getDecoder().decode(captured.get("body_base64").asText()), UTF_8);
    Map<String, String> headers =
        captured
            .get("headers")
            .propertyStream()
            .collect(Collectors.toMap(Map.Entry::getKey, header -> header.getValue().asText()));
    List<Object> results = new CopyOnWriteArrayList<>();

    new InMemoryWorker()
        .set("format", name.substring(0, name.indexOf('-')))
        .add(body, headers)
        .run(payload.getClass(), (bound, job) -> results.add(bound))
        .buried
        .forEach(marks -> results.add(marks.reason()));

    assertThat(results).containsExactly(payload);
  }
}
