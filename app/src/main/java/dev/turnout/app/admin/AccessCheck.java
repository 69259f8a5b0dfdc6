package dev.turnout.app.admin;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.config.AdminConfig;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.RoutingContext;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Admits callers with a token or, if none is configured, anyone on this machine. It refuses other
 * sites' pages in the operator's browser, which would have that browser's address and login.
 */
record AccessCheck(AdminConfig admin) implements Handler<RoutingContext> {

  @Override
  public void handle(RoutingContext call) {
    HttpServerRequest request = call.request();
    HostAndPort host = request.authority();
    if (isFromAnotherSite(request)) {
      HttpReplies.refuse(call, 403, "Requests from other web pages are refused.");
    } else if (!admin.isOpen()) {
      byte[] given = presented(request);
      nameOf(given).ifPresent(name -> call.put(Caller.NAME, name));
      admit(call, permissionsOf(given));
    } else if (host != null && AdminConfig.isLoopback(host.host())) {
      admit(call, EnumSet.allOf(Permission.class));
    } else {
      // Check the Host against DNS rebinding: a site can point its own name at 127.0.0.1.
      HttpReplies.refuse(
          call, 403, "Without admin.token, call this server 127.0.0.1 or localhost.");
    }
  }

  /** A handler that checks the permission, to put before an HTTP route's own handler. */
  static Handler<RoutingContext> needs(Permission permission) {
    return call -> {
      if (permission.isHeldBy(call)) {
        call.next();
      } else {
        HttpReplies.refuse(
            call, 403, "This token may not do that; use admin's " + permission.holders + ".");
      }
    };
  }

  private static void admit(RoutingContext call, Set<Permission> permissions) {
    if (permissions.isEmpty()) {
      // Basic makes a browser ask for the token.
      call.response()
          .headers()
          .add("WWW-Authenticate", "Basic realm=\"Turnout\", charset=\"UTF-8\"")
          .add("WWW-Authenticate", "Bearer");
      HttpReplies.refuse(
          call,
          401,
          "Send a token as `Authorization: Bearer TOKEN`, or as the password of any user name.");
    } else {
      call.put(Permission.HELD, permissions).next();
    }
  }

  /** Following a link to the dashboard is allowed: the other site cannot read the answer. */
  private static boolean isFromAnotherSite(HttpServerRequest request) {
    String origin = request.getHeader("Origin");
    String site = request.getHeader("Sec-Fetch-Site");
    if (origin == null && request.method().equals(HttpMethod.GET)) {
      return false;
    }
    // Prefer Sec-Fetch-Site, which survives a proxy that rewrites Host. Plain HTTP lacks it.
    return site != null
        ? !site.equals("same-origin")
        : origin != null
            && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(request.getHeader("Host"));
  }

  private Set<Permission> permissionsOf(byte[] given) {
    if (matches(given, admin.token()) || nameOf(given).isPresent()) {
      return EnumSet.allOf(Permission.class);
    }
    if (matches(given, admin.readToken())) {
      return Set.of(Permission.READ);
    }
    return matches(given, admin.outcomesToken()) ? Set.of(Permission.SEND_OUTCOMES) : Set.of();
  }

  private Optional<String> nameOf(byte[] given) {
    return admin.namedTokens().entrySet().stream()
        .filter(named -> matches(given, named.getValue()))
        .map(Map.Entry::getKey)
        .findAny();
  }

  private static boolean matches(byte[] given, @Nullable String token) {
    return token != null && MessageDigest.isEqual(given, token.getBytes(UTF_8));
  }

  private static byte[] presented(HttpServerRequest request) {
    String[] parts = requireNonNullElse(request.getHeader("Authorization"), "").split(" +", 2);
    String token = "";
    if (parts.length == 2 && parts[0].equalsIgnoreCase("Bearer")) {
      token = parts[1];
    } else if (parts.length == 2 && parts[0].equalsIgnoreCase("Basic")) {
      try {
        String login = new String(Base64.getDecoder().decode(parts[1]), ISO_8859_1);
        token = login.substring(login.indexOf(':') + 1);
      } catch (IllegalArgumentException notBase64) {
        return new byte[0];
      }
    }
    return token.getBytes(ISO_8859_1);
  }
}
