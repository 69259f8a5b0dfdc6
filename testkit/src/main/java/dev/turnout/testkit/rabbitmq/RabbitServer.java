package dev.turnout.testkit.rabbitmq;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import dev.turnout.testkit.ClusterNode;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.CurrentVersions;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.Waits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** A real RabbitMQ node on loopback, with the login guest/guest and no management plugin. */
public final class RabbitServer implements ClusterNode, AutoCloseable {
  private static final String ON_LOOPBACK =
      "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}";
  private static final String FRUGAL = " +S 1:1 +sbwt none +sbwtdcpu none +sbwtdio none";
  private static @Nullable RabbitServer shared;

  private final Path folder = Scratch.folder("rabbitmq");
  private final int port = Ports.free();
  private final int distributionPort = Ports.free();
  private final String name;
  private final String erlangFlags;
  private final Network network;
  private Server node;
  private volatile boolean up = true;

  /** What lets nodes find and trust each other. Each would otherwise leave a port mapper behind. */
  private record Network(Server epmd, int port, Path home) {
    static Network start() {
      int port = Ports.free();
      Path home = Scratch.folder("erlang");
      ProcessBuilder mapper =
          new ProcessBuilder("epmd", "-port", Integer.toString(port), "-address", "127.0.0.1");
      return new Network(
          Server.start(mapper, home.resolve("epmd.log")).awaitPort(port), port, home);
    }
  }

  /**
   * @param settings more lines of rabbitmq.conf
   */
  public RabbitServer(List<String> plugins, String settings) {
    this("", plugins, settings);
  }

  private RabbitServer(String erlangFlags, List<String> plugins, String settings) {
    this("turnout@localhost", Network.start(), erlangFlags, plugins, settings);
    node.awaitPort(port);
  }

  private RabbitServer(
      String name, Network network, String erlangFlags, List<String> plugins, String settings) {
    this.name = name;
    this.network = network;
    this.erlangFlags = erlangFlags;
    Scratch.write(folder.resolve("plugins"), "[" + String.join(",", plugins) + "].");
    Scratch.write(
        folder.resolve("rabbitmq.conf"),
        """
          listeners.tcp.1 = 127.0.0.1:%d
          distribution.listener.interface = 127.0.0.1
          log.console = true
          total_memory_available_override_value = 4GB
          max_message_size = 134217728
          %s
          """
            .formatted(port, settings));
    node = launch();
  }

  /** One after another, since nodes that join at once can each form a cluster of their own. */
  static List<RabbitServer> cluster(int size, String settings) {
    Network network = Network.start();
    String joining =
        """
        cluster_formation.peer_discovery_backend = classic_config
        cluster_formation.classic_config.nodes.1 = node1@localhost
        """;
    List<RabbitServer> nodes = new ArrayList<>();
    for (int number = 1; number <= size; number++) {
      String own = (number == 1 ? "" : joining) + settings;
      RabbitServer server =
          new RabbitServer("node" + number + "@localhost", network, FRUGAL, List.of(), own);
      server.node.awaitPort(server.port);
      nodes.add(server);
    }
    return List.copyOf(nodes);
  }

  /** The one server of this JVM, started on first use. */
  public static synchronized RabbitServer shared() {
    if (shared == null) {
      shared = new RabbitServer(FRUGAL, List.of(), "");
    }
    return shared;
  }

  public int port() {
    return port;
  }

  public String url() {
    return "amqp://guest:guest@127.0.0.1:" + port + "/%2f";
  }

  public Server process() {
    return node;
  }

  public Connection connect() {
    return connect(port);
  }

  /** A connection that does not recover, to the test server on this port. */
  public static Connection connect(int port) {
    ConnectionFactory factory = new ConnectionFactory();
    factory.setHost("127.0.0.1");
    factory.setPort(port);
    factory.setAutomaticRecoveryEnabled(false);
    factory.setHandshakeTimeout((int) Waits.LIMIT.toMillis());
    factory.setMaxInboundMessageBodySize(512 << 20);
    factory.setThreadFactory(
        work -> {
          Thread thread = new Thread(work);
          thread.setDaemon(true);
          return thread;
        });
    try {
      return factory.newConnection();
    } catch (IOException | TimeoutException e) {
      throw new AssertionError("Cannot connect to RabbitMQ on port " + port, e);
    }
  }

  /** Runs {@code rabbitmqctl}, which takes about a second, and gives its output. */
  public String control(String... arguments) {
    ProcessBuilder command = script("rabbitmqctl");
    command.command().add("--quiet");
    command.command().addAll(List.of(arguments));
    String ownPort = Integer.toString(Ports.free());
    command.environment().put("RABBITMQ_CTL_DIST_PORT_MIN", ownPort);
    command.environment().put("RABBITMQ_CTL_DIST_PORT_MAX", ownPort);
    return Command.run(command).assertExit(0).out();
  }

  public void restart() {
    node.stop();
    start();
  }

  @Override
  public void kill() {
    up = false;
    node.kill();
  }

  @Override
  public void start() {
    node = launch().awaitPort(port);
    up = true;
  }

  @Override
  public void freeze() {
    up = false;
    node.signal("STOP");
  }

  @Override
  public void thaw() {
    node.signal("CONT");
    up = true;
  }

  @Override
  public boolean isUp() {
    return up;
  }

  @Override
  public void close() {
    kill();
    network.epmd().kill();
  }

  private Server launch() {
    return Server.start(script("rabbitmq-server"), folder.resolve("server.log"));
  }

  private ProcessBuilder script(String program) {
    // Debian's commands on the PATH are wrappers that switch to the system's user and folders.
    Path debian = Path.of("/usr/lib/rabbitmq/bin", program);
    ProcessBuilder builder =
        new ProcessBuilder(
            CurrentVersions.IN_USE || Files.exists(debian) ? debian.toString() : program);
    Map<String, String> variables = builder.directory(folder.toFile()).environment();
    variables.put("HOME", network.home().toString());
    variables.put("LC_ALL", "C.UTF-8");
    variables.put("ERL_EPMD_PORT", Integer.toString(network.port()));
    variables.put("ERL_EPMD_ADDRESS", "127.0.0.1");
    variables.put("RABBITMQ_NODENAME", name);
    variables.put("RABBITMQ_DIST_PORT", Integer.toString(distributionPort));
    variables.put("RABBITMQ_CONF_ENV_FILE", folder.resolve("none").toString());
    variables.put("RABBITMQ_CONFIG_FILE", folder.resolve("rabbitmq.conf").toString());
    variables.put("RABBITMQ_ENABLED_PLUGINS_FILE", folder.resolve("plugins").toString());
    variables.put("RABBITMQ_MNESIA_BASE", folder.resolve("data").toString());
    variables.put("RABBITMQ_LOG_BASE", folder.resolve("log").toString());
    variables.put("RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", ON_LOOPBACK + erlangFlags);
    variables.put("RABBITMQ_CTL_ERL_ARGS", ON_LOOPBACK + FRUGAL);
    variables.put("RUNNING_UNDER_SYSTEMD", "true"); // the script then becomes the node's process
    return builder;
  }
}
