package dev.turnout.config;

import dev.turnout.connections.Tls;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The HTTP server's settings. Listening on any interface but loopback needs a token.
 *
 * @param token may do everything
 * @param namedTokens by name: each may do everything, and the history gives its name
 * @param readToken may only read: the dashboard, metrics and verdicts
 * @param outcomesToken may only send outcomes
 * @param tls the server's certificate and key; null for plain HTTP
 */
public record AdminConfig(
    String host,
    int port,
    @Nullable String token,
    Map<String, String> namedTokens,
    @Nullable String readToken,
    @Nullable String outcomesToken,
    @Nullable Tls tls) {
  // Names are not resolved, because the address of any name but localhost can change.
  private static final Pattern LOOPBACK =
      Pattern.compile("(?i)localhost|127(\\.(25[0-5]|2[0-4]\\d|1?\\d?\\d)){3}|::1|(0+:){7}0*1");

  /** An IPv6 address may be written in brackets. */
  public static boolean isLoopback(String host) {
    return LOOPBACK.matcher(host.replaceFirst("^\\[(.*)]$", "$1")).matches();
  }

  /** Whether callers need no token. */
  public boolean isOpen() {
    return token == null && namedTokens.isEmpty();
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
