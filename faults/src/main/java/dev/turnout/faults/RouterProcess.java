package dev.turnout.faults;

import dev.turnout.testkit.Command;
import dev.turnout.testkit.Metrics;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.Turnout;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** One router process, with a file and a wire to the broker of its own. */
final class RouterProcess implements AutoCloseable {
  final Turnout turnout;
  final NetworkProxy wire;
  private final ProgressWaiter progress;
  private String yaml = "";
  private boolean running;
  private volatile boolean paused;
  private final AtomicInteger starts = new AtomicInteger();

  RouterProcess(@Nullable Path launcher, NetworkProxy wire, ProgressWaiter progress) {
    turnout = launcher == null ? new Turnout() : new Turnout().through(launcher);
    this.wire = wire;
    this.progress = progress;
  }

  void configure(String text) {
    yaml = wire.divert(text);
    finishWriting();
  }

  /** Leaves the file cut short, this far into what follows the given text. */
  void writeHalf(String after, double fraction) {
    int from = yaml.indexOf(after) + after.length();
    Scratch.write(
        turnout.file(), yaml.substring(0, from + (int) (fraction * (yaml.length() - from))));
  }

  void finishWriting() {
    turnout.configure(yaml);
  }

  void launch() {
    finishWriting();
    starts.incrementAndGet();
    turnout.launch();
    running = true;
  }

  int starts() {
    return starts.get();
  }

  void awaitStart() {
    progress.await("a router starts", () -> !Double.isNaN(share()));
  }

  /** The share in force; NaN while the router shows none. */
  double share() {
    Server router = turnout.router();
    if (!router.handle().isAlive()) {
      throw progress.stall("a router ended by itself, with code " + router.awaitExit());
    }
    return shareIn(metrics());
  }

  static double shareIn(Metrics metrics) {
    return metrics.values("turnout_share_percent").findFirst().orElse(Double.NaN);
  }

  Metrics metrics() {
    return new Metrics(get("/metrics").orElse(""));
  }

  /** Empty while the router is down or cannot answer. */
  Optional<String> get(String path) {
    try {
      return Optional.of(turnout.get(path))
          .filter(reply -> reply.statusCode() == 200)
          .map(HttpResponse::body);
    } catch (CompletionException notListening) {
      return Optional.empty();
    }
  }

  /** The answer to the route's {@code rollback} or {@code resume}; empty if it was not stored. */
  Optional<String> control(String action) {
    String path = "/api/routes/" + RunEnvironment.ROUTE + "/" + action;
    HttpResponse<String> answer =
        turnout.send(
            turnout
                .request(path)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString("{}")));
    return answer.statusCode() == 200 ? Optional.of(answer.body()) : Optional.empty();
  }

  boolean isRunning() {
    return running;
  }

  boolean isPaused() {
    return paused;
  }

  void kill() {
    turnout.router().kill();
    running = false;
  }

  /** As a deployment does, with SIGTERM. */
  void stop() {
    turnout.router().stop();
    running = false;
  }

  void pause(boolean on) {
    turnout.router().signal(on ? "STOP" : "CONT");
    paused = on;
  }

  /** Makes every write of the process to a file fail, or work again. */
  void fillDisk(boolean full) {
    if (running) {
      Command.run(
              "prlimit",
              "--pid",
              Long.toString(turnout.router().handle().pid()),
              full ? "--fsize=0:" : "--fsize=unlimited:")
          .assertExit(0);
    }
  }

  /** Copies the file and the logs. */
  void keep(Path folder) throws IOException {
    Files.createDirectories(folder);
    try (DirectoryStream<Path> files = Files.newDirectoryStream(turnout.folder(), "*.{log,yaml}")) {
      for (Path file : files) {
        Files.copy(file, folder.resolve(file.getFileName()), StandardCopyOption.REPLACE_EXISTING);
      }
    }
  }

  @Override
  public void close() {
    turnout.close();
    wire.close();
  }
}
