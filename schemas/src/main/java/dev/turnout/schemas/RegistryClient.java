package dev.turnout.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.turnout.common.Causes;
import dev.turnout.common.Json;
import dev.turnout.connections.Tls;
import dev.turnout.connections.Url;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Calls a registry that has Confluent's REST API. Calls block, and throw {@link RegistryException}.
 */
final class RegistryClient {
  private static final Duration TIMEOUT = Duration.ofSeconds(4);
  private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";

  private final Url url;
  private final @Nullable Tls tls;
  private final List<String> hosts;
  private @Nullable HttpClient http;
  private volatile int preferred;

  RegistryClient(Url url, @Nullable Tls tls) {
    this.url = url;
    this.tls = tls;
    hosts = List.of(url.hosts().split(","));
  }

  /** One segment of a path, or a query's value. */
  static String escaped(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  JsonNode get(String path) {
    return call("GET", path, null);
  }

  /** Null if the registry itself, and not a proxy or another server, says that there is none. */
  @Nullable JsonNode find(String method, String path, @Nullable JsonNode body) {
    HttpResponse<String> reply = send(method, path, body);
    boolean absent = reply.statusCode() == 404 && parse(reply).path("error_code").asInt() > 40400;
    return absent ? null : content(method, path, reply);
  }

  JsonNode call(String method, String path, @Nullable JsonNode body) {
    return content(method, path, send(method, path, body));
  }

  RegistryException failure(String what, @Nullable Throwable cause) {
    return new RegistryException(this + " " + what + ".", 0, cause);
  }

  private JsonNode content(String method, String path, HttpResponse<String> reply) {
    int status = reply.statusCode();
    JsonNode content = parse(reply);
    if (status == 200 && !content.isMissingNode()) {
      return content;
    }
    String fix =
        switch (status) {
          case 401 -> "; correct the login in its URL";
          case 403 -> "; allow that to its user";
          case 200, 404 -> "; check that the URL is that of its Confluent-compatible API";
          default -> content.has("message") ? " (%.200s)".formatted(content.get("message")) : "";
        };
    throw new RegistryException(
        "%s answers %d to %s %s%s.".formatted(this, status, method, path, fix), status, null);
  }

  private static JsonNode parse(HttpResponse<String> reply) {
    return Json.read(reply.body(), JsonNode.class).orElse(MissingNode.getInstance());
  }

  /** Tries each host once, starting with the one that answered last. */
  private HttpResponse<String> send(String method, String path, @Nullable JsonNode body) {
    int first = preferred;
    RegistryException failure = null;
    for (int i = 0; i < hosts.size(); i++) {
      int host = (first + i) % hosts.size();
      try {
        HttpResponse<String> reply = send(request(hosts.get(host), method, path, body));
        if (reply.statusCode() < 500 || i == hosts.size() - 1) {
          preferred = host;
          return reply;
        }
      } catch (RegistryException e) {
        failure = e;
      }
    }
    throw requireNonNull(failure);
  }

  private HttpResponse<String> send(HttpRequest request) {
    // A request's own timeout ends when the headers come, and the body could then take for ever.
    CompletableFuture<HttpResponse<String>> reply =
        http().sendAsync(request, HttpResponse.BodyHandlers.ofString());
    try {
      return reply.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS);
    } catch (ExecutionException e) {
      throw failure("cannot be reached (" + Causes.unwrap(e) + ")", e);
    } catch (TimeoutException e) {
      throw failure("has not answered for " + TIMEOUT.toSeconds() + " seconds", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure("was not waited for", e);
    } finally {
      reply.cancel(true);
    }
  }

  private HttpRequest request(String host, String method, String path, @Nullable JsonNode body) {
    String base = ("/" + url.path()).replaceFirst("/+$", "");
    HttpRequest.Builder request;
    try {
      request = HttpRequest.newBuilder(URI.create(url.scheme() + "://" + host + base + path));
    } catch (IllegalArgumentException e) {
      throw failure(
          "has a host or path that HTTP does not allow, such as one with _ in its host", e);
    }
    request.header("Accept", MEDIA_TYPE + ", application/json");
    if (body != null) {
      request.header("Content-Type", MEDIA_TYPE);
      request.method(method, HttpRequest.BodyPublishers.ofString(body.toString()));
    }
    if (url.user() != null) {
      byte[] login = (url.user() + ":" + requireNonNullElse(url.password(), "")).getBytes(UTF_8);
      request.header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login));
    }
    return request.build();
  }

  /** Made on first use, so that reading the configuration starts no thread and opens no file. */
  private synchronized HttpClient http() {
    if (http == null) {
      HttpClient.Builder builder =
          HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT);
      http = (tls == null ? builder : builder.sslContext(tls.context())).build();
    }
    return http;
  }

  @Override
  public String toString() {
    return "The schema registry at " + url.scheme() + "://" + url.hosts();
  }
}
