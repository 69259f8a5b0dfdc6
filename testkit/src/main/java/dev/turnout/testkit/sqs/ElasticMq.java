package dev.turnout.testkit.sqs;

import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.ServerJars;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sqs.SqsClient;

/** ElasticMQ, which speaks SQS's protocol, on a loopback port. It holds messages in memory. */
public final class ElasticMq implements AutoCloseable {
  public static final String REGION = "eu-west-1";

  private static @Nullable ElasticMq shared;

  private final int port = Ports.free();
  private final Server server;
  private final SqsClient client;

  /** One for all the tests of this JVM. */
  public static synchronized ElasticMq shared() {
    if (shared == null) {
      shared = new ElasticMq(Server.java());
    }
    return shared;
  }

  /** Starts a server with this {@code java} command and its flags. */
  public ElasticMq(List<String> java) {
    Path folder = Scratch.folder("elasticmq");
    List<String> command = new ArrayList<>(java);
    command.addAll(
        List.of(
            "-Xmx1g",
            "-Dconfig.file=" + Scratch.write(folder.resolve("elasticmq.conf"), configuration()),
            "-Dlogback.configurationFile="
                + Scratch.write(
                    folder.resolve("logback.xml"),
                    "<configuration><root level=\"OFF\"/></configuration>"),
            "-cp",
            ServerJars.classPath("elasticmq"),
            "org.elasticmq.server.Main"));
    server = Server.start(new ProcessBuilder(command), folder.resolve("out.log"));
    client = connect(endpoint());
    server.awaitPort(port);
  }

  /** A client with dummy credentials. */
  public static SqsClient connect(URI endpoint) {
    return SqsClient.builder()
        .credentialsProvider(
            StaticCredentialsProvider.create(AwsBasicCredentials.create("dummy", "dummy")))
        .region(Region.of(REGION))
        .endpointOverride(endpoint)
        .build();
  }

  public URI endpoint() {
    return URI.create("http://127.0.0.1:" + port);
  }

  public String url(String queue) {
    return endpoint() + "/000000000000/" + queue;
  }

  public SqsClient client() {
    return client;
  }

  public ProcessHandle handle() {
    return server.handle();
  }

  private String configuration() {
    return """
        include classpath("application.conf")
        node-address { protocol = http, host = "127.0.0.1", port = %1$d, context-path = "" }
        rest-sqs { enabled = true, bind-port = %1$d, bind-hostname = "127.0.0.1", sqs-limits = strict }
        rest-stats { enabled = false }
        aws { region = %2$s, accountId = "000000000000" }
        """
        .formatted(port, REGION);
  }

  @Override
  public void close() {
    client.close();
    server.close();
  }
}
