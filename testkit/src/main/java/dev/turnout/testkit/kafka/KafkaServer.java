package dev.turnout.testkit.kafka;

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
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** A KRaft node on loopback: a cluster of its own, or a broker that has joined one. */
public final class KafkaServer implements AutoCloseable {
  private static final String JOINING = "process.roles=broker\nnode.id=2\nlisteners=";

  private final Path folder = Scratch.folder("kafka");
  private final int port = Ports.free();
  private final List<String> java;
  private final String cluster;
  private final int controller;
  private Server process;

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
    this.java = java;
    cluster = first == null ? Uuid.randomUuid().toString() : first.cluster;
    controller = first == null ? Ports.free() : first.controller;
    String served = "PLAINTEXT://" + address() + (listener.isEmpty() ? "" : "," + listener);
    try {
      Files.writeString(
          config(),
          """
          process.roles=broker,controller
          node.id=1
          controller.quorum.voters=1@127.0.0.1:%1$d
          listeners=%2$s,CONTROLLER://127.0.0.1:%1$d
          advertised.listeners=%2$s
          controller.listener.names=CONTROLLER
          log.dirs=%3$s
          offsets.topic.replication.factor=1
          offsets.topic.num.partitions=1
          transaction.state.log.replication.factor=1
          transaction.state.log.min.isr=1
          transaction.state.log.num.partitions=1
          group.initial.rebalance.delay.ms=0
          log.segment.delete.delay.ms=0
          %4$s
          """
                  .formatted(controller, served, folder.resolve("data"), properties)
              + (first == null ? "" : JOINING + served));
      if (first != null) {
        // All that formatting does for a broker, without the seconds that another JVM takes.
        Files.writeString(
            Files.createDirectory(folder.resolve("data")).resolve("meta.properties"),
            "version=1\nnode.id=2\ncluster.id=" + cluster);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (first == null) {
      Command.run(command("kafka.tools.StorageTool", "format", "-t", cluster, "-c")).assertExit(0);
    }
    process = launch();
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
    process = launch();
  }

  /** Meanwhile the server keeps its connections and answers nothing. */
  public void freeze(Runnable meanwhile) {
    process.signal("STOP");
    try {
      meanwhile.run();
    } finally {
      process.signal("CONT");
    }
  }

  private Server launch() {
    return Server.start(command("kafka.Kafka"), folder.resolve("server.log")).awaitPort(port);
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
    process.kill();
  }
}
