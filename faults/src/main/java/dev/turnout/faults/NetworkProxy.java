package dev.turnout.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.turnout.testkit.Ports;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetServer;
import io.vertx.core.net.NetSocket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A loopback proxy between one router and one server, which can cut, delay or swallow what passes.
 */
final class NetworkProxy implements AutoCloseable {
  private static final String HOST = "127.0.0.1";
  private static final Pattern ADDRESS = Pattern.compile("127\\.0\\.0\\.1:(\\d+)");
  private static final Vertx VERTX =
      Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1).setUseDaemonThread(true));
  private static final NetClient CLIENT = VERTX.createNetClient();

  /** In every message's body. */
  private static final String BODY = "order.paid";

  private enum State {
    OPEN,
    CUT,
    SILENT
  }

  private final int port = Ports.free();
  private final int serverPort;
  private final NetServer listener;
  private final Set<Link> links = ConcurrentHashMap.newKeySet();
  private volatile State state = State.OPEN;
  private volatile long delayMillis;
  private volatile @Nullable Boolean trapOnRequest;

  /** To the loopback address in this text. With none, as for SQLite, nothing ever passes. */
  NetworkProxy(String text) {
    Matcher address = ADDRESS.matcher(text);
    serverPort = address.find() ? Integer.parseInt(address.group(1)) : port;
    listener = VERTX.createNetServer().connectHandler(this::accept).listen(port, HOST).await();
  }

  /** The text with this wire's address in place of the server's. */
  String divert(String text) {
    return text.replaceAll(Pattern.quote(HOST + ":" + serverPort) + "\\b", HOST + ":" + port);
  }

  /** Closes every connection, and each new one. */
  void cut() {
    state = State.CUT;
    links.forEach(Link::close);
  }

  void delay(Duration eachWay) {
    delayMillis = eachWay.toMillis();
  }

  /** Swallows everything, and closes nothing. */
  void silence() {
    state = State.SILENT;
  }

  /**
   * Falls silent once a body has passed and its connection has answered.
   *
   * @param onRequest true for a send and its confirm; false for a read and the command that follows
   */
  void setTrap(boolean onRequest) {
    trapOnRequest = onRequest;
  }

  /** Mends the wire if the trap has silenced it. */
  void clearTrap() {
    trapOnRequest = null;
    if (isSilent()) {
      mend(true);
    }
  }

  boolean isSilent() {
    return state == State.SILENT;
  }

  /**
   * Lets new connections through. The server sees those that lost bytes end.
   *
   * @param tellRouter false leaves the router's end of those open and mute, as a firewall does
   */
  void mend(boolean tellRouter) {
    trapOnRequest = null;
    delayMillis = 0;
    state = State.OPEN;
    for (Link link : links) {
      if (link.broken) {
        link.server.close();
        if (tellRouter) {
          link.close();
        }
      }
    }
  }

  private void accept(NetSocket router) {
    router.pause().exceptionHandler(reset -> router.close());
    if (state == State.CUT) {
      router.close();
      return;
    }
    CLIENT
        .connect(serverPort, HOST)
        .onSuccess(server -> new Link(router, server).open())
        .onFailure(down -> router.close());
  }

  /** Kafka tells its clients where to connect, as a host followed by a 32-bit port. */
  private static String advertised(int port) {
    return Buffer.buffer(HOST).appendInt(port).toString(ISO_8859_1);
  }

  private final class Link {
    private final NetSocket router;
    private final NetSocket server;
    private volatile boolean broken;
    private boolean baited;
    private Future<?> passed = Future.succeededFuture();

    Link(NetSocket router, NetSocket server) {
      this.router = router;
      this.server = server;
    }

    void open() {
      links.add(this);
      server.exceptionHandler(reset -> server.close());
      server
          .handler(bytes -> pass(bytes, false))
          .closeHandler(
              closed ->
                  inTurn(
                      () -> {
                        broken |= isSilent();
                        if (!broken) {
                          close();
                        }
                      }));
      router
          .handler(bytes -> pass(bytes, true))
          .closeHandler(closed -> inTurn(this::close))
          .resume();
    }

    private void pass(Buffer bytes, boolean request) {
      inTurn(
          () -> {
            broken |= isSilent();
            if (broken) {
              return;
            }
            String text = bytes.toString(ISO_8859_1);
            if (request) {
              server.write(bytes);
            } else {
              router.write(
                  Buffer.buffer(
                      text.replace(advertised(serverPort), advertised(port)).getBytes(ISO_8859_1)));
            }
            Boolean trap = trapOnRequest;
            if (trap != null && trap == request) {
              baited |= text.contains(BODY);
            } else if (trap != null && baited) {
              silence();
            } else {
              baited = false;
            }
          });
    }

    /** After the delay, and never before what came earlier. */
    private void inTurn(Runnable step) {
      long delay = delayMillis;
      Future<?> due = delay == 0 ? passed : VERTX.timer(delay);
      passed = passed.transform(earlier -> due).andThen(now -> step.run());
    }

    void close() {
      links.remove(this);
      router.close();
      server.close();
    }
  }

  @Override
  public void close() {
    cut();
    listener.close().await();
  }
}
