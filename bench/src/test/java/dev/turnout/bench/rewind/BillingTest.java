package dev.turnout.bench.rewind;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.connections.Keyring;
import dev.turnout.testkit.TestJson;
import dev.turnout.worker.RunningWorker;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Real PHP workers, routers and databases, with a configuration that names no rows and ignores
 * nothing.
 */
class BillingTest {
  private static final int ORDERS = 200;

  @ParameterizedTest
  @CsvSource({"LARAVEL, true", "LARAVEL, false", "SYMFONY, true", "SYMFONY, false"})
  void aCorrectPortPassesAndEachBugIsNamed(BillingShop.Stack stack, boolean onReplica) {
    try (BillingShop shop = new BillingShop(stack, onReplica, 0, 100, !onReplica)) {
      ShadowTrial trial = new ShadowTrial(shop);
      JsonNode correct = trial.correctPort(ORDERS);
      assertThat(correct.at("/changes/mismatched").asInt())
          .as(correct.path("changes").toString())
          .isZero();
      assertThat(correct.at("/changes/matched").asInt())
          .as(correct.path("changes").toString())
          .isGreaterThanOrEqualTo(ORDERS * 95 / 100);
      assertThat(correct.path("verdict").asText())
          .as(correct.path("checks").toString())
          .isEqualTo("pass");
      List<String> billed = BillingShop.contents(shop.production);

      JsonNode broken = trial.plantedBugs(ORDERS);
      long harmless =
          IntStream.range(Order.FIRST, Order.FIRST + ORDERS)
              .filter(order -> !PlantedBug.shows(order))
              .count();
      assertThat(ShadowTrial.unnamed(broken)).as(broken.path("findings").toString()).isEmpty();
      // Two orders of one customer in one second leave its time of update as it was.
      assertThat(broken.at("/changes/matched").asLong()).isBetween(harmless - 2, harmless + 4);
      assertThat(broken.path("verdict").asText()).isEqualTo("abort");
      assertThat(broken.at("/changes/differences").findValuesAsText("explanation"))
          .contains("legacy −1, shadow −2");

      assertThat(shop.payments.callsFromJava()).isZero();
      assertThat(shop.sandboxContents()).isEqualTo(billed);
      assertThat(everythingRecorded(shop)).contains("ch_", "EUR").doesNotContain("-of-");
    }
  }

  @ParameterizedTest
  @EnumSource
  void inALiveSplitTheCandidatesChangesAreJudgedAgainstLegacys(BillingShop.Stack stack) {
    try (BillingShop shop = new BillingShop(stack, false, 50, 0, true)) {
      shop.turnout.start().awaitSplit(50, 0);
      shop.startLegacy();
      JsonNode correct = split(shop, "correct", null);
      assertThat(correct.at("/changes/split/differences")).isEmpty();
      assertThat(correct.path("verdict").asText())
          .as(correct.path("checks").toString())
          .isNotEqualTo("abort");
      assertThat(everythingRecorded(shop)).contains("ch_").doesNotContain("-of-");

      shop.production.execute("ALTER TABLE stock ADD COLUMN note TEXT");
      assertThat(shop.turnout.command("check").assertExit(4).out())
          .contains("Capture is stale: table stock is new or has changed");
      assertThat(shop.turnout.command("compare").assertExit(3).out()).contains("Capture is stale");
      shop.turnout.command("capture", "install", "orders").assertExit(0);

      JsonNode broken = split(shop, "broken", PlantedBug.LEAVES_STOCK);
      assertThat(broken.path("verdict").asText()).isEqualTo("abort");
      assertThat(broken.path("findings").toString())
          .contains(
              "stock in App", "legacy updates a row in 100% of messages, and the candidate in 0%");
    }
  }

  @Test
  void theHookRecordsAJobsOwnGuzzleClientAndTheJobsThatItDispatches() {
    try (BillingShop shop = new BillingShop(BillingShop.Stack.LARAVEL, false, 0, 100)) {
      shop.app.run("demo:notify", "7");
      shop.app.work("--once").assertExit(0);

      JsonNode effects =
          shop.app.outcomes(shop.queue("legacy").replace(".legacy", "")).get(0).path("effects");
      assertThat(effects.at("/0/url").asText()).endsWith("/v1/hooks?token=[redacted]&page=2");
      assertThat(effects.at("/0/body").asText()).isEqualTo("password=[redacted]&note=a+b");
      assertThat(effects.path(1))
          .hasToString(
              "{\"type\":\"job\",\"class\":\"App\\\\Billing\\\\BillOrder\",\"data\":{\"orderId\":7,\"customerId\":1,\"lines\":[]}}");
    }
  }

  private static JsonNode split(BillingShop shop, String version, PlantedBug bug) {
    try (RunningWorker ignored =
        shop.startPort("candidate", version, order -> bug, new AtomicInteger())) {
      shop.place(ORDERS, true);
      shop.awaitInvoices();
      return shop.report(
          route ->
              route.at("/changes/split/candidate_messages").asInt() >= 30
                  && route.at("/versions/candidate").asText().equals(version));
    }
  }

  /**
   * The journal's calls with their answers, and all sides' outcome lines. Each credential has
   * "-of-".
   */
  private static String everythingRecorded(BillingShop shop) {
    Stream<String> calls =
        shop.production.column("SELECT calls FROM turnout_journal WHERE calls IS NOT NULL").stream()
            .flatMap(
                stored -> TestJson.parse(shop.isPrivate ? decrypted(stored) : stored).valueStream())
            .map(
                call ->
                    call
                        + new String(
                            Base64.getDecoder().decode(call.path("answer").asText()), UTF_8));
    Stream<String> lines =
        Stream.of("legacy", "candidate", "shadow")
            .flatMap(side -> shop.app.outcomes(shop.queue(side)).stream())
            .map(JsonNode::toString);
    return Stream.concat(calls, lines).collect(Collectors.joining("\n"));
  }

  private static String decrypted(String calls) {
    assertThat(calls).startsWith("encrypted:");
    byte[] encrypted = Base64.getDecoder().decode(calls.substring("encrypted:".length()));
    return new String(Keyring.parse(BillingShop.KEY).decrypt(encrypted).orElseThrow(), UTF_8);
  }
}
