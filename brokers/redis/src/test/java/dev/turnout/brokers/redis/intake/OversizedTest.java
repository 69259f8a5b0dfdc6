package dev.turnout.brokers.redis.intake;

import static dev.turnout.brokers.redis.RedisTestRoute.next;
import static dev.turnout.brokers.redis.RedisTestRoute.sendAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.redis.RedisConvention;
import dev.turnout.brokers.redis.RedisTestRoute;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.brokers.redis.routing.RedisStructure;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Source;
import dev.turnout.messages.Message;
import dev.turnout.messages.MessageLimits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Messages over 16 MiB, which move without leaving the server. */
@ParameterizedClass
@EnumSource(names = {"LARAVEL", "CELERY", "SYMFONY", "SORTED_SET"})
class OversizedTest {
  private static final String LARGE = "b".repeat(MessageLimits.BODY_BYTES + 1);

  private final RedisConvention convention;
  private final RedisTestRoute route;

  OversizedTest(RedisConvention convention) {
    this.convention = convention;
    route = new RedisTestRoute(convention);
  }

  @AfterEach
  void close() {
    for (QueueRef queue : List.of(route.source, route.legacy, route.candidate)) {
      RedisStructure.of(route.settings, new RedisConnection(route.settings.endpoint()))
          .keys(queue)
          .keySet()
          .forEach(k -> route.redis.call("DEL", k));
    }
    route.close();
  }

  @Test
  void oneRouterMovesItInItsTurnAndReclaimBringsItToLegacyIntact() {
    route.add(route.source, "a", LARGE, "c");
    long sent = bytesSent();
    try (Source slow = route.broker.source(route.source);
        Source quick = route.broker.source(route.source)) {
      Batch late = next(slow);
      Batch batch = next(quick);
      assertThat(batch.messages()).extracting(Message::copyable).containsExactly(true, false);
      assertThat(batch.messages().get(1).body().length).isGreaterThan(MessageLimits.BODY_BYTES);
      assertThatThrownBy(batch.messages().get(1)::metadata).hasMessageContaining("16 MiB");

      assertThat(sendAll(batch, route.candidate)).hasOnlyElementsOfType(SendResult.Confirmed.class);
      assertThat(sendAll(late, route.legacy)).hasOnlyElementsOfType(SendResult.Gone.class);
    }
    assertThat(route.reclaim()).hasSize(2);

    assertThat(bytesSent() - sent).isLessThan(1 << 20);
    assertThat(route.route()).containsExactly("c");
    assertThat(route.broker.probe(route.candidate).ready()).isZero();
    assertThat(digestsInLegacy()).containsExactly(sha1("a"), sha1(LARGE), sha1("c"));
  }

  @Test
  void reclaimMovesOneThatIsDelayedOrThatAWorkerLeft() {

    route.add(route.candidate, LARGE);
    try (RedisConnection connection = new RedisConnection(route.settings.endpoint())) {
      RedisStructure structure = RedisStructure.of(route.settings, connection);
      structure.prepareForWorker(route.candidate);
      LeasedJobs leasedJobs = structure.leasedJobs(route.candidate);
      assertThat(leasedJobs.take(1, Duration.ofSeconds(-1), "t").jobs()).hasSize(1);
    }
    String delayed = convention == RedisConvention.LARAVEL ? ":delayed" : "__queue";
    boolean delays = convention == RedisConvention.LARAVEL || convention == RedisConvention.SYMFONY;
    if (delays) {
      route.redis.call("ZADD", route.key(route.candidate) + delayed, "9000000000000", LARGE);
    }
    long sent = bytesSent();

    assertThat(route.reclaim()).hasSize(delays ? 2 : 1);

    assertThat(bytesSent() - sent).isLessThan(1 << 20);
    assertThat(digestsInLegacy()).containsExactly(sha1(LARGE));
    assertThat(route.broker.probe(route.legacy).total()).isEqualTo(delays ? 2 : 1);
  }

  @Test
  void aLateRouterDoesNotTakeAnotherLargeOneForIt() {
    route.add(route.source, LARGE);
    try (Source slow = route.broker.source(route.source)) {
      Batch late = next(slow);
      route.route();
      route.add(route.source, "a", LARGE + "2");

      assertThat(sendAll(late, route.legacy)).containsExactly(new SendResult.Gone());
    }
    assertThat(route.broker.probe(route.source).ready()).isEqualTo(2);
  }

  private long bytesSent() {
    String info = route.redis.call("INFO", "stats").toString();
    return Long.parseLong(info.replaceFirst("(?s).*total_net_output_bytes:(\\d+).*", "$1"));
  }

  private List<String> digestsInLegacy() {
    String bodies =
        switch (convention) {
          case SYMFONY -> "redis.call('XRANGE', KEYS[1], '-', '+')";
          case SORTED_SET -> "redis.call('ZRANGE', KEYS[1], 0, -1)";
          default -> "redis.call('LRANGE', KEYS[1], 0, -1)";
        };
    String script =
        "local all = %s for i, e in ipairs(all) do all[i] = redis.sha1hex(e[2] and e[2][2] or e) end return all";
    List<String> digests =
        new ArrayList<>(
            route.redis.texts("EVAL", script.formatted(bodies), 1, route.key(route.legacy)));
    if (route.settings.pushLeft()) {
      Collections.reverse(digests);
    }
    return digests;
  }

  private String sha1(String body) {
    return route.redis.call("EVAL", "return redis.sha1hex(ARGV[1])", 0, body).toString();
  }
}
