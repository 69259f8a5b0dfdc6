package dev.turnout.brokers.kafka.inspection;

import static dev.turnout.brokers.kafka.KafkaTestRoute.KAFKA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.kafka.KafkaTestRoute;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.KafkaTopics;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class KafkaRouteCheckTest {
  private final KafkaTestRoute rig = new KafkaTestRoute();

  @AfterEach
  void close() throws Exception {
    rig.close();
  }

  @Test
  void createsMissingTopicsLikeTheSource() {
    KAFKA.topics.create(rig.name, 5, Map.of("max.message.bytes", "5000000", "retention.ms", "-1"));
    Broker broker = rig.broker();
    assertThat(broker.check())
        .allMatch(found -> found.kind() == Finding.Kind.MISSING)
        .extracting(Finding::queue)
        .containsExactly(rig.legacy, rig.candidate, rig.dlq);

    rig.topology().all().forEach(broker::create);
    assertThat(broker.check()).isEmpty();
    assertThat(KAFKA.topics.partitions(rig.legacy.name())).hasSize(5);
  }

  @Test
  void namesWhatWouldBreakAPromise() {
    KAFKA.create(rig.name);
    KAFKA.topics.create(rig.dlq.name(), 1, Map.of("cleanup.policy", "compact"));
    KAFKA.topics.create(rig.legacy.name(), 2, Map.of("max.message.bytes", "1000"));
    KAFKA.topics.create(
        rig.candidate.name(),
        3,
        Map.of(
            "cleanup.policy", "compact",
            "retention.ms", "60000",
            "retention.bytes", "1000000",
            "message.timestamp.type", "LogAppendTime"));
    KAFKA.denyWrites(rig.candidate.name());
    rig.client.put("lingre.ms", "5");

    assertThat(rig.broker().check())
        .extracting(found -> found.kind() + " " + found.text().replace(rig.name + "-", ""))
        .satisfiesExactly(
            starts("UNUSABLE Topic legacy has 2 partitions and the source has 3."),
            starts("WARNING Topic legacy has a lower max.message.bytes"),
            starts("UNUSABLE This user may not write to topic candidate."),
            starts("UNUSABLE Topic candidate is compacted"),
            starts("WARNING Topic candidate has a lower retention.ms"),
            starts("WARNING Topic candidate has a lower retention.bytes"),
            starts("WARNING Topic candidate replaces timestamps"),
            starts("WARNING Topic dlq is compacted"),
            starts("WARNING No Kafka client has a property named lingre.ms."));
  }

  @Test
  void namesMissingRightsOnGroupsAndTransactions() {
    Broker broker = rig.broker();
    rig.topology().all().forEach(broker::create);
    KAFKA.commit(rig.name, Map.of(new TopicPartition(rig.name, 0), 0L));
    KafkaTopics.get(
        KAFKA
            .topics
            .admin
            .createAcls(
                List.of(
                    allow(ResourceType.GROUP, "turnout-latch-" + rig.name, "User:*"),
                    allow(ResourceType.GROUP, rig.name, "User:*"),
                    allow(ResourceType.TRANSACTIONAL_ID, "turnout-" + rig.name, "User:other")))
            .all());

    Waits.forThat("the rules apply")
        .untilAsserted(
            () ->
                assertThat(broker.check())
                    .extracting(found -> found.kind() + " " + found.text())
                    .satisfiesExactly(
                        starts("UNUSABLE This user may not join group"),
                        text ->
                            assertThat(text)
                                .contains("UNUSABLE", "allow Write on the transactional ids"),
                        starts("WARNING A rollback cannot reclaim"),
                        starts("WARNING A rollback cannot reclaim")));
    assertThatThrownBy(broker.latch(rig.candidate)::check)
        .hasMessageContaining("needs Read on group turnout-latch-" + rig.candidate.name());
  }

  private static AclBinding allow(ResourceType type, String prefix, String user) {
    return new AclBinding(
        new ResourcePattern(type, prefix, PatternType.PREFIXED),
        new AccessControlEntry(user, "*", AclOperation.DESCRIBE, AclPermissionType.ALLOW));
  }

  @Test
  void aWrongPropertyValueIsForTheOperator() {
    rig.client.put("linger.ms", "soon");

    assertThatThrownBy(rig.broker()::check)
        .isInstanceOfSatisfying(BrokerException.class, e -> assertThat(e.needsOperator()).isTrue())
        .hasMessageContainingAll("linger.ms", "soon");
  }

  @Test
  void aBrokenJaasEntryIsNotQuoted() {
    rig.client.put("security.protocol", "SASL_PLAINTEXT");
    rig.client.put("sasl.mechanism", "PLAIN");
    rig.client.put("sasl.jaas.config", "a.Module required password=two hunter2;");

    assertThatThrownBy(rig.broker()::check)
        .hasMessageContaining("sasl.jaas.config")
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }

  private static Consumer<String> starts(String start) {
    return text -> assertThat(text).startsWith(start);
  }
}
