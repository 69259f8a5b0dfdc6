package dev.turnout.config.reload;

import static dev.turnout.config.TestConfigs.with;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.config.Config;
import dev.turnout.config.Percent;
import dev.turnout.config.Split;
import dev.turnout.config.TestConfigs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConfigWatcherTest {
  private static final String START =
      with("share: 10\njobs: [a, b]\npin: [c]\njob_shares: {a: 5}\nabort: {error_rate: 2%}");

  @TempDir Path folder;
  private Path file;
  private ConfigWatcher watcher;

  @BeforeEach
  void start() throws IOException {
    file = Files.writeString(folder.resolve("turnout.yaml"), START);
    watcher = new ConfigWatcher(file, Map.of(), TestConfigs.BROKERS);
  }

  @Test
  void appliesAnEditOnceAndSaysWhatChanged() throws IOException {
    assertThat(watcher.poll()).isEmpty();
    Reload reload = edit(START.replace("share: 10", "share: 50").replace("2%", "3%"));
    assertThat(reload).isInstanceOf(Reload.Applied.class);
    assertThat(reload.changes())
        .containsExactly(
            new Reload.Change("orders", "share 10 -> 50"),
            new Reload.Change("orders", "abort.error_rate 2% -> 3%"));
    assertThat(split().share()).hasToString("50");
    assertThat(watcher.poll()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "duration: {p95: 2s}",
        "no_consumer: 1m",
        "ratio: 2",
        "margin: 1%",
        "jobs: {a: {error_rate: 1%}}"
      })
  void tellsOfEveryLimit(String limit) throws IOException {
    assertThat(edit(START.replace("2%", "2%, " + limit)).changes())
        .singleElement()
        .asString()
        .startsWith("orders: abort." + limit.split(":")[0]);
  }

  @Test
  void ignoresBytesThatWereReadOnlyOnce() throws IOException {
    Files.writeString(file, START.replace("share: 10", "share: 1"));
    assertThat(watcher.poll()).isEmpty();
    assertThat(edit(START.replace("share: 10", "share: 15")).changes())
        .hasToString("[orders: share 10 -> 15]");
  }

  @Test
  void followsRenamesAndSymlinkSwaps() throws IOException {
    for (String share : List.of("20", "30")) {
      Path version = Files.createDirectory(folder.resolve("v" + share));
      Files.writeString(
          version.resolve("turnout.yaml"), START.replace("share: 10", "share: " + share));
      Path link = Files.createSymbolicLink(folder.resolve("..new"), version);
      Files.move(link, folder.resolve("..data"), StandardCopyOption.ATOMIC_MOVE);
      if (!Files.isSymbolicLink(file)) {
        Files.createSymbolicLink(link, Path.of("..data/turnout.yaml"));
        Files.move(link, file, StandardCopyOption.ATOMIC_MOVE);
      }
      assertThat(settle()).isInstanceOf(Reload.Applied.class);
      assertThat(split().share()).hasToString(share);
    }
  }

  @Test
  void addsARoute() throws IOException {
    Reload reload =
        edit(START + "  mail: {broker: 'test://localhost', source: m, legacy: m.old, key: to}\n");
    assertThat(reload.changes()).hasToString("[mail: added at share 0, mirror 0]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "key: order_id|key: user_id|changing routes.orders.key",
        "orders.legacy|other|changing routes.orders.legacy",
        "orders.legacy|{queue: orders.legacy, dlq: d}|changing routes.orders.legacy",
        "app@|app:new@|changing routes.orders.broker or its settings",
        "pin: [c]|prefetch: 5|changing routes.orders.broker or its settings",
        "pin: [c]|salt: x|changing routes.orders.salt",
        "pin: [c]|format: php|changing routes.orders.format",
        "pin: [c]|ordered: true|changing routes.orders.ordered",
        "pin: [c]|#|removing routes.orders.pin",
        "jobs: [a, b]|#|removing routes.orders.jobs",
        "job_shares: {a: 5}|#|removing routes.orders.job_shares",
        "{error_rate: 2%}|#|removing routes.orders.abort",
        "orders:|renamed:|removing routes.orders"
      })
  void refusesWhatNeedsARestartAndRaisesNothing(String from, String to, String problem)
      throws IOException {
    Config before = watcher.config();
    Reload reload = edit(START.replace(from, to).replace("share: 10", "share: 90"));
    assertThat(((Reload.Rejected) reload).problem()).contains(problem + " needs a restart");
    assertThat(reload.config()).isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "    typo: 1",
        "    salt: ${UNSET}",
        "    salt: x",
        "    salt: !x y",
        "    share: 10"
      })
  void appliesLowerSharesFromABadEdit(String mistake) throws IOException {
    Reload reload =
        edit(START.replace("share: 10", "share: 0").replace("a: 5", "a: 9, b: 1") + mistake);
    assertThat(reload).isInstanceOf(Reload.Rejected.class);
    assertThat(reload.changes())
        .hasToString("[orders: share 10 -> 0, orders: job_shares.b unset -> 1]");
    assertThat(split().share()).isEqualTo(Percent.NONE);
  }

  @Test
  void deletingTheCandidateAndItsShareRollsBack() throws IOException {
    Reload reload = edit(START.replaceAll(" *(candidate|share|job_shares):.*\n", ""));
    assertThat(reload).isInstanceOf(Reload.Rejected.class);
    assertThat(split().share()).isEqualTo(Percent.NONE);
  }

  @Test
  void keepsRunningWhileTheFileIsBrokenOrGone() throws IOException {
    Config before = watcher.config();
    assertThat(edit(START + "[")).isInstanceOf(Reload.Rejected.class);
    assertThat(edit("")).isInstanceOf(Reload.Rejected.class);
    Files.delete(file);
    assertThat(((Reload.Rejected) settle()).problem()).contains("no such file");
    assertThat(watcher.config()).isEqualTo(before);
    assertThat(edit(START)).isEqualTo(new Reload.Applied(before, List.of()));
  }

  private Split split() {
    return watcher.config().routes().get("orders").split();
  }

  private Reload edit(String yaml) throws IOException {
    Files.writeString(file, yaml);
    return settle();
  }

  private Reload settle() {
    assertThat(watcher.poll()).isEmpty();
    return watcher.poll().orElseThrow();
  }
}
