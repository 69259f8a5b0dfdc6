package dev.turnout.brokers.beanstalkd;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.beanstalkd.client.BeanstalkdProducer;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.connections.Url;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.beanstalkd.Beanstalkd;
import dev.turnout.testkit.beanstalkd.BeanstalkdFixture;
import dev.turnout.testkit.beanstalkd.RefusingProxy;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ServerFaultsTest {
  @Test
  void aDrainingServerRefusesAndCheckSaysSo() {
    try (Beanstalkd server = new Beanstalkd();
        BeanstalkdTestRoute scene = new BeanstalkdTestRoute(server)) {
      Command.run("sh", "-c", "kill -USR1 " + server.handle().pid()).assertExit(0);
      Waits.forThat("check sees it")
          .until(() -> scene.broker.check().toString().contains("is draining"));
      assertThat(scene.sink(scene.legacy, PlainMessage.of("a"), PlainMessage.of("b")))
          .containsOnly(new SendResult.Refused("beanstalkd is draining"));
      assertThat(scene.broker.check().toString()).contains("only in memory");
    }
  }

  @Test
  void aJobThatTheServerBuriesOnPutIsTakenBackAndRefused() {
    RefusingProxy proxy = new BeanstalkdFixture(Beanstalkd.shared()).proxy();
    try (BeanstalkdTestRoute scene = new BeanstalkdTestRoute(Beanstalkd.shared());
        BeanstalkdProducer producer =
            new BeanstalkdProducer(new Url.Host("127.0.0.1", proxy.port()))) {
      proxy.refuse(scene.legacy, "BURIED " + scene.put(scene.legacy, "stored", 0, 60));
      assertThat(
              producer.put(
                  List.of(new Send(PlainMessage.of("stored"), QueueRef.named(scene.legacy))), 0))
          .hasExactlyElementsOfTypes(SendResult.Refused.class);
      assertThat(scene.client.count(scene.legacy, "ready", "buried")).isZero();
    }
  }

  @Test
  void aRestartEndsOnlyTheSourceAndAnOutageIsNeverConfirmed() {
    try (Beanstalkd server = new Beanstalkd();
        BeanstalkdTestRoute scene = new BeanstalkdTestRoute(server);
        Sink sink = scene.broker.sink(QueueRef.named(scene.legacy))) {
      List<Message> one = List.of(PlainMessage.of("a"));
      sink.send(one).join();
      scene.probe(scene.legacy);
      scene.consumer();
      server.restart();

      assertThatThrownBy(scene::fetch).isInstanceOf(BrokerException.class);
      assertThat(sink.send(one).join()).hasExactlyElementsOfTypes(SendResult.Confirmed.class);
      assertThat(scene.probe(scene.legacy).ready()).isOne();

      server.close();
      assertThat(sink.send(one).join()).hasExactlyElementsOfTypes(SendResult.Unknown.class);
      assertThatThrownBy(() -> scene.probe(scene.legacy))
          .hasMessageStartingWith("Cannot use beanstalkd at 127.0.0.1:");
    }
  }

  @Test
  void anIdleSourceEndsWhenTheServerFallsSilent() {
    try (Beanstalkd server = new Beanstalkd();
        BeanstalkdTestRoute scene = new BeanstalkdTestRoute(server)) {
      assertThat(scene.consumer().fetch(Duration.ofMillis(1))).isNull();
      Command.run("sh", "-c", "kill -STOP " + server.handle().pid()).assertExit(0);
      try {
        assertThatThrownBy(scene::fetch)
            .isInstanceOf(BrokerException.class)
            .hasMessageContaining("answer");
      } finally {
        Command.run("sh", "-c", "kill -CONT " + server.handle().pid()).assertExit(0);
      }
    }
  }

  @Test
  void whatItReservesIsBoundedInBytes() {
    try (Beanstalkd server = new Beanstalkd("-z", "3000000");
        BeanstalkdTestRoute scene = new BeanstalkdTestRoute(server)) {
      for (int i = 0; i < 10; i++) {
        scene.put(scene.source, "x".repeat(3_000_000), 0, 60);
      }
      Batch batch = scene.fetch();
      assertThat(batch.messages()).hasSize(5);
      assertThat(scene.consumer().fetch(Duration.ofMillis(10))).isNull();
      assertThat(scene.send(batch)).hasOnlyElementsOfType(SendResult.Confirmed.class);
      batch.settle();
      assertThat(scene.fetch().messages()).hasSize(5);
    }
  }
}
