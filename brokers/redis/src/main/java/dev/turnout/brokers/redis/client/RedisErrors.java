package dev.turnout.brokers.redis.client;

import dev.turnout.brokers.BrokerException;
import dev.turnout.common.Causes;
import io.vertx.redis.client.Response;
import java.util.Objects;
import javax.net.ssl.SSLException;

/** Turns the Redis client's and server's errors into {@link BrokerException}s. */
public final class RedisErrors {
  private static final String LOGIN_REFUSED =
      "(WRONGPASS|NOAUTH|ERR AUTH|ERR invalid password|ERR Client sent AUTH).*";

  private RedisErrors() {}

  /** The server's error code, such as {@code OOM}; empty when it never answered. */
  public static String code(BrokerException e) {
    return answer(e).split(" ")[0];
  }

  /** The server's error; empty when it never answered. */
  static String answer(BrokerException e) {
    return e.getCause() instanceof Response ? text(e.getCause()) : "";
  }

  static boolean isLoginRefused(BrokerException e) {
    return e.getCause() != null && text(e.getCause()).matches(LOGIN_REFUSED);
  }

  /** Leaves the thread interrupted. */
  static BrokerException interrupted(RedisEndpoint endpoint, InterruptedException e) {
    Thread.currentThread().interrupt();
    return new BrokerException("The wait for " + endpoint + " was interrupted.", e);
  }

  static BrokerException explain(RedisEndpoint endpoint, Throwable cause) {
    String text = text(cause);
    if (text.matches(LOGIN_REFUSED)) {
      return BrokerException.needsOperator(
          endpoint + " refused the login; check the user and password.", cause);
    }
    if (text.matches("ERR (DB index|SELECT is not allowed).*")) {
      return BrokerException.needsOperator(
          endpoint + " has no database " + endpoint.database() + ".", cause);
    }
    if (text.startsWith("CROSSSLOT")) {
      return BrokerException.needsOperator(
          endpoint + " is a cluster; give the route's queues one hash tag, as in {orders}.", cause);
    }
    if (cause instanceof OutOfMemoryError) {
      return new BrokerException(
          "A message in " + endpoint + " does not fit in memory; give the JVM a larger heap.",
          cause);
    }
    Throwable root = Causes.root(cause);
    if (cause instanceof SSLException) {
      return new BrokerException(
          "TLS with %s failed; check `tls` and the port: %s.".formatted(endpoint, text(root)),
          cause);
    }
    return new BrokerException(
        cause instanceof Response && !text.equals("CONNECTION_CLOSED")
            ? endpoint + " answered: " + text + "."
            : "Cannot reach " + endpoint + ": " + text(root) + ".",
        cause);
  }

  /** The error's text, less the script's position and the arguments an unknown command echoes. */
  private static String text(Throwable failure) {
    return Objects.requireNonNullElse(failure.getMessage(), failure.getClass().getSimpleName())
        .replaceFirst("(?s)(,? with args beginning| script: [0-9a-f]{40}|\\n).*", "")
        .replaceFirst("\\.$", "");
  }
}
