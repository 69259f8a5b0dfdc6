package dev.turnout.brokers.redis.client;

import dev.turnout.connections.Tls;
import dev.turnout.connections.Url;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The address and login of Redis or its Sentinels. Its text form shows no secret.
 *
 * @param tls null for plain connections
 */
public record RedisEndpoint(Url url, int database, @Nullable Tls tls) {
  public static final String MASTER = "sentinel_master";
  public static final String USER = "sentinel_user";
  public static final String PASSWORD = "sentinel_password";
  public static final Set<String> OPTIONS = Set.of(MASTER, USER, PASSWORD);

  /** The name under which Sentinels know the primary; null when the URL lists Redis itself. */
  public @Nullable String master() {
    return url.query().get(MASTER);
  }

  /** The servers that the URL lists, which are Sentinels if there is a {@link #master}. */
  public List<Url.Host> servers() {
    return url.servers(master() == null ? 6379 : 26_379);
  }

  /** For talking to the Sentinels themselves, which have their own login and no databases. */
  RedisEndpoint sentinels() {
    Map<String, String> query = url.query();
    return new RedisEndpoint(
        new Url(url.scheme(), query.get(USER), query.get(PASSWORD), url.hosts(), "", query),
        0,
        tls);
  }

  @Override
  public String toString() {
    return master() == null
        ? "Redis at " + url.hosts()
        : "Redis " + master() + " behind Sentinel at " + url.hosts();
  }
}
