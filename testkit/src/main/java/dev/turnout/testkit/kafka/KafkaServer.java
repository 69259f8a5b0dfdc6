package dev.turnout.testkit.kafka;

import dev.turnout.testkit.ClusterNode;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.ServerJars;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** A KRaft node on loopback: a broker, and a controller too unless it joined a running cluster. */
public final class KafkaServer implements ClusterNode, AutoCloseable {
  private final Path folder = Scratch.folder("kafka");
  private final int port = Ports.free();
  private final List<String> java;
  private final Quorum quorum;
  private Server process;
  private volatile boolean up = true;

  /**
   * @param ports the controllers', from node 1 on
   */
  private record Quorum(String cluster, List<Integer> ports) {
    static Quorum of(int size) {
      return new Quorum(
          Uuid.randomUuid().toString(), Stream.generate(Ports::free).limit(size).toList());
    }

    String voters() {
      return IntStream.range(0, ports.size())
          .mapToObj(index -> (index + 1) + "@127.0.0.1:" + ports.get(index))
          .collect(Collectors.joining(","));
    }
  }

  /**
   * @param java the start of the command line
   * @param listener one more, like SSL://127.0.0.1:9093, or empty
   * @param properties lines that add to or replace the server's properties
   */
  public KafkaServer(List<String> java, String listener, String properties) {
    this(java, listener, properties, null);
  }

  /**
   * @param first the node to join as broker 2, or null to be node 1
   */
  KafkaServer(List<String> java, String listener, String properties, @Nullable KafkaServer first) {
    this(
        java,
        listener,
        properties,
        first == null ? Quorum.of(1) : first.quorum,
        first == null ? 1 : 2);
    process.awaitPort(port);
  }

  private KafkaServer(
      List<String> java, String listener, String properties, Quorum quorum, int id) {
    this.java = java;
    this.quorum = quorum;
    boolean votes = id <= quorum.ports().size();
    String served = "PLAINTEXT://" + address() + (listener.isEmpty() ? "" : "," + listener);
    String listeners =
        votes ? served + ",CONTROLLER://127.0.0.1:" + quorum.ports().get(id - 1) : served;
    try {
      Files.writeString(
          config(),
          """
          process.roles=%s
          node.id=%d
          controller.quorum.voters=%s
          listeners=%s
          advertised.listeners=%s
          controller.listener.names=CONTROLLER
          log.dirs=%s
          offsets.topic.replication.factor=1
          offsets.topic.num.partitions=1
          transaction.state.log.replication.factor=1
          transaction.state.log.min.isr=1
          transaction.state.log.num.partitions=1
          group.initial.rebalance.delay.ms=0
          log.segment.delete.delay.ms=0
          %s
          """
              .formatted(
                  votes ? "broker,controller" : "broker",
                  id,
                  quorum.voters(),
                  listeners,
                  served,
                  folder.resolve("data"),
                  properties));
      if (!votes) {
        // All that formatting does for a broker, without the seconds that another JVM takes.
        Files.writeString(
            Files.createDirectory(folder.resolve("data")).resolve("meta.properties"),
            "version=1\nnode.id=" + id + "\ncluster.id=" + quorum.cluster());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (votes) {
      Command.run(command("kafka.tools.StorageTool", "format", "-t", quorum.cluster(), "-c"))
          .assertExit(0);
    }
    process = launch();
  }

  /** None opens its port before most of them run. */
  static List<KafkaServer> cluster(int size, String properties) {
    Quorum quorum = Quorum.of(size);
    List<KafkaServer> nodes =
        IntStream.rangeClosed(1, size)
            .mapToObj(id -> new KafkaServer(Server.java(), "", properties, quorum, id))
            .toList();
    nodes.forEach(node -> node.process.awaitPort(node.port));
    return nodes;
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  public ProcessHandle handle() {
    return process.handle();
  }

  /** Stops the server and starts it again with its data. */
  public void restart() {
    restart(() -> {});
  }

  public void restart(Runnable meanwhile) {
    process.stop();
    meanwhile.run();
    start();
  }

  @Override
  public void kill() {
    up = false;
    process.kill();
  }

  @Override
  public void start() {
    process = launch().awaitPort(port);
    up = true;
  }

  public void freeze(Runnable meanwhile) {
    freeze();
    try {
      meanwhile.run();
    } finally {
      thaw();
    }
  }

  @Override
  public void freeze() {
    up = false;
    process.signal("STOP");
  }

  @Override
  public void thaw() {
    process.signal("CONT");
    up = true;
  }

  @Override
  public boolean isUp() {
    return up;
  }

  private Server launch() {
    return Server.start(command("kafka.Kafka"), folder.resolve("server.log"));
  }

  private Path config() {
    return folder.resolve("server.properties");
  }

  private ProcessBuilder command(String... arguments) {
    List<String> command = new ArrayList<>(java);
    command.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
    command.addAll(List.of("-Xmx1g", "-cp", ServerJars.classPath("kafka")));
    command.addAll(List.of(arguments));
    command.add(config().toString());
    return new ProcessBuilder(command);
  }

  @Override
  public void close() {
    kill();
  }
}
