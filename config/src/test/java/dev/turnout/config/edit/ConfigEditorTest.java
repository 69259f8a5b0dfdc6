package dev.turnout.config.edit;

import static dev.turnout.config.TestConfigs.MINIMAL;
import static dev.turnout.config.TestConfigs.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.turnout.config.Percent;
import dev.turnout.config.TestConfigs;
import dev.turnout.connections.ConfigException;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigEditorTest {
  @TempDir Path folder;

  static Stream<Arguments> layouts() {
    String windows = "# 🚂 é\n" + MINIMAL;
    return Stream.of(
        arguments(with("share:   10   # slowly"), with("share:   2.5   # slowly")),
        arguments(with("share: \"10%\""), with("share: \"2.5%\"")),
        arguments(with("share: ${SHARE}"), with("share: 2.5")),
        arguments(with("share:\nmirror: 1"), with("share: 2.5\nmirror: 1")),
        arguments(
            with("share: &n 9\njob_shares: {a: *n, b: &n 1, c: *n}"),
            with("share: &n 2.5\njob_shares: {a: 9, b: &n 1, c: *n}")),
        arguments(with("share: lots"), with("share: 2.5")),
        arguments(with("share: 1\nshare: 7"), with("share: 2.5\nshare: 2.5")),
        arguments(with("mirror: &n 9\nshare: *n"), with("mirror: &n 9\nshare: 2.5")),
        arguments(with("share: &n 9\nmirror: *n"), with("share: &n 2.5\nmirror: 9")),
        arguments(
            with("salt: x # why\nabort:\n  every: 1s"),
            with("salt: x # why\nshare: 2.5\nabort:\n  every: 1s")),
        arguments(MINIMAL.strip(), with("share: 2.5").strip()),
        arguments(
            "\uFEFF" + windows.replace("\n", "\r\n"),
            (windows + "    share: 2.5\n").replace("\n", "\r\n")),
        arguments(
            "routes: {orders: {candidate: c}}", "routes: {orders: {candidate: c, share: 2.5}}"),
        arguments(
            "routes:\n  orders: &o\n    candidate: c\n    share: 9\n  mail:\n    <<: *o\n",
            "routes:\n  orders: &o\n    candidate: c\n    share: 2.5\n  mail:\n    share: 9\n    <<: *o\n"));
  }

  @ParameterizedTest
  @MethodSource("layouts")
  void changesOnlyThatValue(String before, String after) throws IOException {
    Path file = write(before);
    ConfigEditor.set(file, "orders", "share", Percent.parse("2.5"));
    assertThat(Files.readString(file)).isEqualTo(after);
    AnyText.fuzzerTestOneInput(before.getBytes(StandardCharsets.UTF_8));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "x-o: &o {%s}\nroutes:\n  orders: *o # all of it\n",
        "x-r: &r {orders: {%s, share: 1}}\nroutes: *r",
        "x-o: &o {%s, share: 1}\nroutes:\r  orders:\r    <<: *o\r",
        "routes: {orders: {%s, share: &n 10%%, plan: {steps: [1, *n]}}}",
        "routes: {orders: {%s, share: &n \"${N}\", salt: *n}}",
        "x-o: &o {%s}\nroutes:\n  orders:\n    share: |\n      10\n    <<: *o\n",
        "x-o: &o {%s}\nroutes:\n  orders:\n    ? share\n    : !!str 10\n    <<: *o\n"
      })
  void changesNothingElseInAnOddFile(String layout) {
    byte[] file =
        layout
            .formatted("broker: 'test://a', source: a, legacy: b, candidate: c, key: k")
            .getBytes(StandardCharsets.UTF_8);

    assertThat(TestConfigs.load(file, Map.of("N", "7")).routes()).containsKey("orders");
    AnyText.fuzzerTestOneInput(file);
  }

  @Test
  void namesADamagedTag() {
    assertThatThrownBy(() -> TestConfigs.load("!%2".getBytes(StandardCharsets.UTF_8), Map.of()))
        .isInstanceOf(ConfigException.class)
        .hasMessageContaining("quote any value that starts with !");
  }

  @Test
  void keepsPermissionsAndSymlinksAndWritesUtf8() throws IOException {
    Path real =
        Files.writeString(
            folder.resolve("real"), "\uFEFF" + with("mirror: 5"), StandardCharsets.UTF_16LE);
    Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("rw-r-----"));
    Path link = Files.createSymbolicLink(folder.resolve("link"), real);
    ConfigEditor.set(link, "orders", "mirror", Percent.ALL);
    assertThat(link).isSymbolicLink();
    assertThat(Files.readString(real)).isEqualTo(with("mirror: 100"));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(real)))
        .isEqualTo("rw-r-----");
    assertThat(folder.toFile().list()).containsExactlyInAnyOrder("real", "link");
  }

  @Test
  void rollsBackInAFileThatIsOtherwiseWrong() throws IOException {
    Path file = write("typo: ${UNSET}\nroutes:\n  orders: {share: 50}\n");
    ConfigEditor.set(file, "orders", "share", Percent.NONE);
    assertThat(file).hasContent("typo: ${UNSET}\nroutes:\n  orders: {share: 0}\n");
  }

  @Test
  void refusesAnUnknownRouteOrAShareWithoutACandidate() throws IOException {
    String yaml = MINIMAL.replace("candidate:", "shadow:");
    Path file = write(yaml);
    assertThatThrownBy(() -> ConfigEditor.set(file, "order", "share", Percent.NONE))
        .hasMessageContaining("did you mean 'orders'?");
    assertThatThrownBy(() -> ConfigEditor.set(file, "orders", "share", Percent.ALL))
        .hasMessageContaining("has no candidate");
    assertThat(file).hasContent(yaml);
  }

  @Test
  void losesNoEditWhenProcessesEditAtOnce() throws Exception {
    Path file = write(with("share: 0\nmirror: 0"));
    List<Process> editors = new ArrayList<>();
    for (String key : List.of("share", "mirror")) {
      String java = ProcessHandle.current().info().command().orElseThrow();
      String classPath = System.getProperty("java.class.path");
      editors.add(
          new ProcessBuilder(java, "-cp", classPath, Counter.class.getName(), file.toString(), key)
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start());
    }
    for (Process editor : editors) {
      assertThat(editor.onExit().get(60, TimeUnit.SECONDS).exitValue()).isZero();
    }
    assertThat(file).hasContent(with("share: 100\nmirror: 100"));
  }

  /** Counts a value up to 100, and fails if it ever finds one of its own edits undone. */
  static final class Counter {
    private Counter() {}

    public static void main(String[] arguments) throws IOException {
      Path file = Path.of(arguments[0]);
      for (int value = 1; value <= 100; value++) {
        assertThat(Files.readString(file)).contains(arguments[1] + ": " + (value - 1) + "\n");
        ConfigEditor.set(file, "orders", arguments[1], new Percent(value * 100));
      }
    }
  }

  private Path write(String yaml) throws IOException {
    return Files.writeString(folder.resolve("turnout.yaml"), yaml);
  }
}
