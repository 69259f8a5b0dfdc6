package dev.turnout.brokers.redis.client;

import dev.turnout.brokers.BrokerException;
import dev.turnout.common.Stopwatch;
import dev.turnout.connections.Url;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.time.Duration;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One blocking connection to the primary, opened when needed and dropped after a failure.
 * Thread-safe. On a cluster it follows redirections, which is enough because each call's keys share
 * one slot.
 *
 * <p>The call that discovers a failover fails, to tell the caller that its last writes may be lost.
 * The next call goes to the new primary.
 */
public final class RedisConnection implements AutoCloseable {
  private static final Pattern MOVED = Pattern.compile("MOVED \\d+ (.*):(\\d+)");
  private static final int MOST_REDIRECTIONS = 3;

  /** The errors of a server that still acts as primary but has lost contact with the others. */
  private static final Pattern CUT_OFF = Pattern.compile("\\b(NOREPLICAS|CLUSTERDOWN) ");

  /** How often to recheck the role: a demoted primary keeps connections and serves stale reads. */
  private static final Duration VERIFY_EVERY = Duration.ofSeconds(1);

  private final RedisEndpoint endpoint;
  private final PrimaryLocator locator;
  private final Stopwatch sinceVerified = Stopwatch.started();
  private @Nullable RedisNodeConnection node;

  /** Where it last connected, before any redirection. */
  private Url.@Nullable Host found;

  public RedisConnection(RedisEndpoint endpoint) {
    this.endpoint = endpoint;
    locator = PrimaryLocator.of(endpoint);
  }

  /** For commands that never answer nil. */
  public synchronized Response call(Request request) {
    try {
      return followingRedirections(verified(), request);
    } catch (BrokerException e) {
      close();
      if (found != null && CUT_OFF.matcher(RedisErrors.answer(e)).find()) {
        locator.avoid(found);
      }
      throw e;
    }
  }

  public Response call(Command command, Object... arguments) {
    return call(Request.cmd(command, arguments));
  }

  /** Null when the user lacks the permission or the server is out of memory. */
  public @Nullable Response callIfAllowed(Request request) {
    try {
      return call(request);
    } catch (BrokerException e) {
      if (Set.of("NOPERM", "OOM").contains(RedisErrors.code(e))) {
        return null;
      }
      throw e;
    }
  }

  private RedisNodeConnection verified() {
    if (node != null && sinceVerified.isUnder(VERIFY_EVERY)) {
      return node;
    }
    RedisNodeConnection current = node;
    if (current == null) {
      found = locator.find();
      current = connect(found);
    }
    if (current.requireWritable() == RedisNodeConnection.Role.PRIMARY
        && locator.isReplaced(current.host)) {
      throw new BrokerException(endpoint + " has a new primary.");
    }
    sinceVerified.start();
    return current;
  }

  private Response followingRedirections(RedisNodeConnection first, Request request) {
    RedisNodeConnection current = first;
    for (int redirections = 0; ; redirections++) {
      try {
        return current.call(request);
      } catch (BrokerException e) {
        Matcher moved = MOVED.matcher(RedisErrors.answer(e));
        if (!moved.matches() || redirections == MOST_REDIRECTIONS) {
          throw e;
        }
        String name = moved.group(1).isEmpty() ? current.host.name() : moved.group(1);
        current = connect(new Url.Host(name, Integer.parseInt(moved.group(2))));
      }
    }
  }

  private RedisNodeConnection connect(Url.Host host) {
    close();
    node = new RedisNodeConnection(endpoint, host);
    return node;
  }

  @Override
  public synchronized void close() {
    if (node != null) {
      node.close();
      node = null;
    }
  }
}
