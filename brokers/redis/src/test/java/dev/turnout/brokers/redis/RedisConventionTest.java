package dev.turnout.brokers.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.redis.client.SidekiqKeys;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RedisConventionTest {
  @ParameterizedTest
  @CsvSource({
    "'', orders, ''",
    "shop:, orders, shop:",
    "shop_, orders, shop_",
    "jobqueue:, orders, jobqueue:",
    "job_queue:, orders, job_queue:",
    "queue:, orders, ''",
    "shop:queue:, orders, shop:",
    "jobqueue:queue:, orders, jobqueue:",
    "'', jobqueue:queue:orders, jobqueue:"
  })
  void sidekiqsKeyIsItsNamespaceThenQueueThenTheName(String prefix, String name, String namespace) {
    String key = RedisConvention.SIDEKIQ.key(prefix, name);

    assertThat(key).isEqualTo(namespace + "queue:orders");
    assertThat(SidekiqKeys.of(key)).isEqualTo(new SidekiqKeys(namespace, "orders"));
  }

  @Test
  void aSidekiqQueuesNameMayHoldTheInfixToo() {
    assertThat(SidekiqKeys.of("queue:mail:queue:new"))
        .isEqualTo(new SidekiqKeys("", "mail:queue:new"));
  }
}
