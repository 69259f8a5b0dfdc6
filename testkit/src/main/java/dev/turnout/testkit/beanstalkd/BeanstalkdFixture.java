package dev.turnout.testkit.beanstalkd;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.EnvelopeClient;
import dev.turnout.testkit.TestMessage;
import java.util.List;

/** Tubes on a real beanstalkd. Turnout reaches them through a {@link RefusingProxy}. */
public final class BeanstalkdFixture implements BrokerFixture {
  private final Beanstalkd server;
  private final RefusingProxy proxy;

  public BeanstalkdFixture(Beanstalkd server) {
    this.server = server;
    proxy = new RefusingProxy(server.port());
  }

  public RefusingProxy proxy() {
    return proxy;
  }

  @Override
  public String routeYaml() {
    return "broker: beanstalk://127.0.0.1:" + proxy.port();
  }

  /** A tube appears when it is first used. */
  @Override
  public void create(String queue) {}

  @Override
  public void publish(String queue, List<TestMessage> samples) {
    try (BeanstalkdClient client = server.connect().use(queue)) {
      samples.forEach(sample -> client.put(sample.body().getBytes(UTF_8), 1024, 0, 60));
    }
  }

  @Override
  public List<String> take(String queue) {
    return envelopes().take(queue).stream().map(EnvelopeClient.Opened::body).toList();
  }

  @Override
  public EnvelopeClient envelopes() {
    return new BeanstalkdEnvelopes(server);
  }

  @Override
  public boolean isDrained(String source) {
    try (BeanstalkdClient client = server.connect()) {
      return client.count(source, "ready", "reserved", "delayed", "buried") == 0;
    }
  }

  @Override
  public void restart() {
    server.restart();
  }

  @Override
  public List<Outage> outages() {
    return List.of(
        new Outage(
            "out of memory", true, tube -> proxy.refuse(tube, "OUT_OF_MEMORY"), proxy::mend));
  }

  @Override
  public boolean exactlyOnce() {
    return false;
  }

  @Override
  public int backlog() {
    return 3000;
  }
}
