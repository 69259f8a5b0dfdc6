package dev.turnout.brokers.redis.client;

import io.vertx.core.Context;
import io.vertx.core.DeploymentOptions;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The Vert.x event loops that Redis connections run on. The router lends its own Vert.x. Any other
 * process, such as a worker, starts one when it first connects.
 */
public final class RedisEventLoops {
  private static final Logger LOG = LoggerFactory.getLogger(RedisEventLoops.class);
  private static final int COUNT = 2;
  private static final Queue<Context> LOOPS = new ConcurrentLinkedQueue<>();

  private RedisEventLoops() {}

  /** Runs new connections on this Vert.x until it is closed. Call it before any is opened. */
  public static void use(Vertx vertx) {
    // With a handler set, Vert.x no longer logs the failures of its other users.
    start(vertx, failure -> LOG.error("Unhandled exception", failure));
  }

  private static void start(Vertx vertx, Consumer<Throwable> log) {
    vertx.exceptionHandler(
        failure -> {
          RedisNodeConnection.failAwaited(failure);
          log.accept(failure);
        });
    DeploymentOptions options = new DeploymentOptions().setInstances(COUNT);
    vertx.deployVerticle(Loop::new, options).toCompletionStage().toCompletableFuture().join();
  }

  /** The loops take turns. */
  static synchronized Context next() {
    Context loop = LOOPS.poll();
    if (loop == null) {
      FileSystemOptions files = new FileSystemOptions().setClassPathResolvingEnabled(false);
      VertxOptions options =
          new VertxOptions().setEventLoopPoolSize(COUNT).setUseDaemonThread(true);
      start(
          Vertx.vertx(options.setFileSystemOptions(files)),
          failure -> LOG.debug("The Redis client failed", failure));
      return next();
    }
    LOOPS.add(loop);
    return loop;
  }

  private static synchronized void retire(Context loop) {
    LOOPS.remove(loop);
  }

  /** A verticle of its own, so that a connection outlives the route or request that opened it. */
  private static final class Loop extends VerticleBase {
    @Override
    public Future<?> start() {
      LOOPS.add(context);
      return Future.succeededFuture();
    }

    @Override
    public Future<?> stop() {
      retire(context);
      return Future.succeededFuture();
    }
  }
}
