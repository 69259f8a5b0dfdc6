package dev.turnout.config.parsing;

import static dev.turnout.config.TestConfigs.MINIMAL;
import static dev.turnout.config.TestConfigs.load;
import static dev.turnout.config.TestConfigs.with;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.turnout.connections.ConfigException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigErrorsTest {
  private static final String TABLE = "{database: 'sqlite:a.db', table: t}";

  static Stream<Arguments> mistakes() {
    return Stream.of(
        arguments(with("shaer: 10"), 8, "did you mean 'share'?"),
        arguments(with("prefech: 10"), 8, "did you mean 'prefetch'?"),
        arguments(with("abort: {max_error_rate: 2%}"), 8, "did you mean 'error_rate'?"),
        arguments(MINIMAL.replace("source", "sorce"), 4, "did you mean 'source'?"),
        arguments(MINIMAL.replace("key:", "Key:"), 7, "did you mean 'key'?"),
        arguments(MINIMAL.replace("routes", "route"), 1, "did you mean 'routes'?"),
        arguments(with("share: 5").replace("candidate:", "canidate:"), 6, "mean 'candidate'?"),
        arguments(with("shadow: {qeue: s}"), 8, "did you mean 'queue'?"),
        arguments(MINIMAL.replace("    key: order_id\n", ""), 2, "routes.orders.key is missing"),
        arguments(with("share: 1\nshare: 2"), 9, "duplicate of the key on line 8"),
        arguments(with("share: 101"), 8, "'101' is out of range; use 0 to 100"),
        arguments(with("capture: {database: 'mysql://db/shop'}"), 8, "name a writable replica"),
        arguments(
            with("capture: {database: 'mysql://db/shop', sandbox: 'postgresql://copy/shop'}"),
            8,
            "cannot follow that database"),
        arguments(with("share: 0,5"), 8, "is not a percentage"),
        arguments(with("share: 0.001"), 8, "steps of 0.01"),
        arguments(MINIMAL.replace("order_id", "“order_id”"), 7, "curly quote"),
        arguments(with("share:"), 8, "has no value"),
        arguments(with("share: 5").replace("candidate:", "shadow:"), 8, "has no candidate"),
        arguments(with("abort: {error_rate: 2}"), 8, "is ambiguous"),
        arguments(with("abort: {error_rate: 0.02}"), 8, "is ambiguous"),
        arguments(with("abort: {window: 15}"), 8, "a number and a unit"),
        arguments(with("plan: {steps: [1], hold: 1M}"), 8, "minutes or months"),
        arguments(with("abort: {window: 1 M 2d}"), 8, "minutes or months"),
        arguments("retention: {evidence: 3M}\n" + MINIMAL, 1, "minutes or months"),
        arguments("retention: {evidence: 3m}\n" + MINIMAL, 1, "minutes or months"),
        arguments("retention: {copies: 1 m}\n" + MINIMAL, 1, "minutes or months"),
        arguments("retention: {copies: 500MB}\n" + MINIMAL, 1, "is not a duration"),
        arguments("reports: {keep: 6m}\n" + MINIMAL, 1, "minutes or months"),
        arguments(with("jobs: a, b"), 8, "in brackets"),
        arguments(with("pin: ['\\App\\Ship']"), 8, "write App\\Ship"),
        arguments(with("jobs: ['App\\\\Ship']"), 8, "write App\\Ship"),
        arguments(with("job_shares: {'App\\Ship::class': 0}"), 8, "write App\\Ship"),
        arguments(with("abort: {jobs: {'App\\\\Ship': {error_rate: 1%}}}"), 8, "write App\\Ship"),
        arguments(with("format: yaml"), 8, "must be one of json, laravel"),
        arguments(with("salt: ${NOPE}"), 8, "variable NOPE, which is not set"),
        arguments(with("salt: ${NOPE"), 8, "names no variable"),
        arguments(with("salt: !env X"), 8, "YAML tag"),
        arguments(with("plan: {steps: [10, 1]}"), 8, "must rise"),
        arguments(with("plan: {steps: [0, 1]}"), 8, "write shadow"),
        arguments(with("plan: {hold: 1h}"), 8, "steps"),
        arguments(with("shadow: orders.legacy"), 8, "same queue as routes.orders.legacy (line 5)"),
        arguments(with("shadow: {dlq: orders}"), 8, "same queue as routes.orders.source"),
        arguments(
            MINIMAL
                + "  next: {broker: 'test://localhost', source: orders.legacy, legacy: x, key: k}",
            8,
            "same queue as routes.orders.legacy"),
        arguments(
            with("shadow: {outcomes: ./a}").replace("orders.legacy", "{queue: l, outcomes: a}"),
            8,
            "same files as legacy"),
        arguments(
            with("rows: {t: {legacy: " + TABLE + ", shadow: " + TABLE + ", key: id}}"),
            8,
            "could never differ"),
        arguments(MINIMAL.replace("order_id", "{header: x}"), 7, "write header:NAME"),
        arguments(MINIMAL.replace("test://", "nats://"), 3, "one of test"),
        arguments("store: mysql://db/x\n" + MINIMAL, 1, "must be SQLite or PostgreSQL"),
        arguments("admin: {listen: '0.0.0.0:80'}\n" + MINIMAL, 1, "add 'token:"),
        arguments("admin: {listen: '127.example.com:80'}\n" + MINIMAL, 1, "add 'token:"),
        arguments("admin: {listen: ':80'}\n" + MINIMAL, 1, "add 'token:"),
        arguments("admin: {outcomes_token: a}\n" + MINIMAL, 1, "add 'token:"),
        arguments("admin: {token: a, read_token: a}\n" + MINIMAL, 1, "same as another token"),
        arguments("admin: {tls: {cert: a.pem}}\n" + MINIMAL, 1, "admin.tls.key is missing"),
        arguments(MINIMAL.replace("broker: ", "broker:\u00A0"), 3, "no-break space"),
        arguments(with("salt: a\u00A0# agreed"), 8, "no-break space"),
        arguments(MINIMAL + "\u00A0 \u00A0 share: 1\n", 8, "no-break space"),
        arguments(MINIMAL + "\tshare: 1\n", 8, "spaces, not tabs"),
        arguments(with("jobs: [\"App\\Jobs\"]"), 8, "single quotes"),
        arguments(with("salt: 'open\nshare: 1"), 8, "close the quote"),
        arguments(with("share:10\nmirror: 1"), 8, "space after the colon"),
        arguments(with("salt: a\u0000"), 8, "control character"),
        arguments(MINIMAL.replace("source: ", "source:\u00A0"), 4, "no-break space"),
        arguments("```yaml\n" + MINIMAL, 1, "Markdown fence"),
        arguments("# nothing\n", 1, "start with 'routes:'"),
        arguments("a: " + "[".repeat(100_000), 1, "levels deep"),
        arguments("x-a: &a [1]\nx-b: [" + "*a,".repeat(1001) + "]", 2, "aliases"),
        arguments(
            "x-a: &a [" + "name,".repeat(1000) + "]\nx-b: [" + "*a,".repeat(400) + "]",
            2,
            "aliases written out"),
        arguments(
            "x-a: &a "
                + "x".repeat(5000)
                + "\nx-b: &b ["
                + "*a,".repeat(30)
                + "]\nx-c: ["
                + "*b,".repeat(30)
                + "]",
            3,
            "aliases written out"));
  }

  @ParameterizedTest(name = "{2}")
  @MethodSource("mistakes")
  void namesTheFileTheLineAndTheFix(String yaml, int line, String fix) {
    assertThatThrownBy(() -> load(yaml))
        .isInstanceOf(ConfigException.class)
        .hasMessageStartingWith("/etc/shop/turnout.yaml:" + line + ": ")
        .hasMessageContaining(fix);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "admin: {token: \"hunter2}",
        "admin: {token: *hunter2}",
        "admin: {token: abc,hunter2}",
        "admin: {token:hunter2}",
        "admin:\n  token: hunter2: x",
        "admin: {listen: ${SECRET}}",
        "store: postgresql://app:hunter2@bad host/x",
        "store: hunter2",
        "reports: {webhook: 'https://chat.example/hunter2 x'}",
        "reports: {zone: ${SECRET}}",
        "reports: {keep: 'amqp://app:hunter2@host'}",
        "amqp://app:hunter2@host: x"
      })
  void neverRepeatsASecret(String line) {
    byte[] yaml = (line + "\n" + MINIMAL).getBytes(UTF_8);
    ConfigException error =
        catchThrowableOfType(ConfigException.class, () -> load(yaml, Map.of("SECRET", "hunter2")));
    StringWriter trace = new StringWriter();
    error.printStackTrace(new PrintWriter(trace));
    assertThat(trace.toString()).doesNotContain("hunter2");
  }

  @Test
  void aHundredRoutesMayShareALongListOfJobTypes() {
    StringBuilder yaml = new StringBuilder("x-a: &a {broker: 'test://localhost', key: k, pin: [");
    for (int i = 0; i < 300; i++) {
      yaml.append("App\\Jobs\\Invoicing\\SendTheInvoice").append(i).append(", ");
    }
    yaml.append("]}\nroutes:\n");
    for (int i = 0; i < 100; i++) {
      yaml.append("  r%d: {<<: *a, source: s%<d, legacy: l%<d}\n".formatted(i));
    }

    assertThat(load(yaml.toString()).routes().get("r99").split().pin()).hasSize(300);
  }

  @Test
  void refusesWhatIsNotAConfigurationFile(@TempDir Path folder) {
    assertThatThrownBy(() -> load("#".repeat(2 << 20))).hasMessageContaining("larger than 1 MiB");
    assertThatThrownBy(() -> load(new byte[] {'#', (byte) 0xE9, '\n'}, Map.of()))
        .hasMessageContaining("save it as UTF-8");
    assertThatThrownBy(() -> ConfigFile.load(folder.resolve("no.yaml")))
        .hasMessageContaining("no such file");
    assertThatThrownBy(() -> ConfigFile.load(folder)).hasMessageContaining("cannot be read");
  }
}
