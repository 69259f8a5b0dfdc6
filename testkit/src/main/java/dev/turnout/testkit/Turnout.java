package dev.turnout.testkit;

import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turnout as its users meet it: a folder with a turnout.yaml, commands, and a router process. */
public final class Turnout implements AutoCloseable {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final Path folder = Scratch.folder("turnout");
  private final int port = Ports.free();
  private final Map<String, String> environment = new HashMap<>();
  private @Nullable Server router;
  private @Nullable Path launcher;
  private int starts;

  public Path folder() {
    return folder;
  }

  public Path file() {
    return folder.resolve("turnout.yaml");
  }

  public Turnout withEnvironment(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** Runs the release archive from now on: unpacked elsewhere, and called through a symlink. */
  public Turnout fromArchive() {
    String archive =
        requireNonNull(System.getProperty("turnout.archive"), "turnout.archive is not set");
    Path home = Scratch.folder("unpacked here");
    Command.run("tar", "-xzf", archive, "--strip-components=1", "-C", home.toString())
        .assertExit(0);
    Path link = Scratch.folder("bin").resolve("turnout");
    Command.run("ln", "-s", home.resolve("turnout").toString(), link.toString()).assertExit(0);
    launcher = link;
    return this;
  }

  /** Runs this {@code turnout} command from now on, and not the classes of this JVM. */
  public Turnout through(Path command) {
    launcher = command;
    return this;
  }

  /** Starts a command without waiting for it. */
  public Server spawn(String... arguments) {
    return Server.start(process(arguments), folder.resolve(arguments[0] + ".log"));
  }

  /** Writes the file in place, with an {@code admin} line for a free port after the given text. */
  public Turnout configure(String yaml) {
    Scratch.write(file(), yaml + "\nadmin: {listen: \"127.0.0.1:" + port + "\"}\n");
    return this;
  }

  /** Runs a command to its end. */
  public Command command(String... arguments) {
    return Command.run(process(arguments));
  }

  /** Starts {@code turnout run}, and waits until every route is consuming. */
  public Turnout start() {
    launch().awaitThat("/readyz answers 200", this::isReady);
    return this;
  }

  /** Starts {@code turnout run} without waiting. */
  public Server launch() {
    router = Server.start(process("run"), folder.resolve("run-" + ++starts + ".log"));
    return router;
  }

  /** The process last started. */
  public Server router() {
    return requireNonNull(router, "not started");
  }

  /** Of the process last started, if any. */
  public String log() {
    return router == null ? "" : router.log();
  }

  public boolean isReady() {
    try {
      return get("/readyz").statusCode() == 200;
    } catch (CompletionException notAnswering) {
      return false;
    }
  }

  /** The sum of {@link Metrics#values}. */
  public double metric(String name, String... labels) {
    return new Metrics(get("/metrics").body()).values(name, labels).sum();
  }

  /** Posts one final outcome for each, as a side's consumer would. */
  public HttpResponse<String> report(
      String route, String side, String outcome, List<TestMessage> samples) {
    String lines =
        samples.stream()
            .map(
                sample ->
                    "{\"message_id\":\"%s\",\"job_type\":\"order.paid\",\"attempt\":1,\"duration_ms\":5,\"outcome\":\"%s\"}\n"
                        .formatted(sample.id(), outcome))
            .collect(Collectors.joining());
    return send(
        request("/api/routes/" + route + "/" + side + "/outcomes")
            .POST(HttpRequest.BodyPublishers.ofString(lines)));
  }

  /** Waits until a running router's only route has this share and mirror in force. */
  public void awaitSplit(double share, double mirror) {
    router()
        .awaitThat(
            "the share is " + share + " and the mirror " + mirror,
            () ->
                metric("turnout_share_percent") == share
                    && metric("turnout_mirror_percent") == mirror);
  }

  public HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
        .timeout(Waits.LIMIT);
  }

  public HttpResponse<String> get(String path) {
    return send(request(path));
  }

  public HttpResponse<String> send(HttpRequest.Builder request) {
    return HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
  }

  private ProcessBuilder process(String... arguments) {
    List<String> command = new ArrayList<>();
    if (launcher == null) {
      command.addAll(Server.javaOnThisClassPath());
      command.addAll(List.of("-Xmx256m", "dev.turnout.app.Main"));
    } else {
      command.add(launcher.toString());
    }
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    builder.environment().putAll(environment);
    return builder;
  }

  @Override
  public void close() {
    if (router != null) {
      router.kill();
    }
  }
}
