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
import java.io.ByteArrayOutputStream;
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
  private static final int MOST_REPLY_BYTES = 16 << 20;
  private static final int NO_SUCH_SCHEMA = 40403;
  private static final String MEDIA_TYPE = "application/vnd.schemaregistry.v1+json";

  private record Reply(int status, JsonNode content) {}

  private final Url url;
  private final Duration timeout;
  private final @Nullable Tls tls;
  private final List<String> hosts;
  private @Nullable HttpClient http;
  private volatile int preferred;

  RegistryClient(Url url, @Nullable Tls tls, Duration timeout) {
    this.timeout = timeout;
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
    Reply reply = send(method, path, body);
    int code = reply.status() == 404 ? reply.content().path("error_code").asInt() : 0;
    boolean absent = path.startsWith("/schemas/") ? code == NO_SUCH_SCHEMA : code > 40400;
    return absent ? null : content(method, path, reply);
  }

  JsonNode call(String method, String path, @Nullable JsonNode body) {
    return content(method, path, send(method, path, body));
  }

  private RegistryException failure(String what, @Nullable Throwable cause) {
    return new RegistryException(this + " " + what + ".", 0, cause);
  }

  private JsonNode content(String method, String path, Reply reply) {
    int status = reply.status();
    JsonNode content = reply.content();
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

  /** Tries each host once, starting with the one that answered last. */
  private Reply send(String method, String path, @Nullable JsonNode body) {
    int first = preferred;
    RegistryException failure = null;
    for (int i = 0; i < hosts.size(); i++) {
      int host = (first + i) % hosts.size();
      try {
        Reply reply = send(request(hosts.get(host), method, path, body));
        if (reply.status() < 500 || i == hosts.size() - 1) {
          preferred = host;
          return reply;
        }
      } catch (RegistryException e) {
        failure = e;
      }
    }
    throw requireNonNull(failure);
  }

  private Reply send(HttpRequest request) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    // A request's own timeout ends when the headers come, and the body could then take for ever.
    CompletableFuture<HttpResponse<Void>> reply =
        http()
            .sendAsync(
                request,
                HttpResponse.BodyHandlers.ofByteArrayConsumer(
                    part -> part.ifPresent(more -> append(bytes, more))));
    try {
      int status = reply.get(timeout.toMillis(), TimeUnit.MILLISECONDS).statusCode();
      return new Reply(
          status,
          Json.read(bytes.toString(UTF_8), JsonNode.class).orElse(MissingNode.getInstance()));
    } catch (ExecutionException e) {
      throw failure("cannot be reached (" + Causes.unwrap(e) + ")", e);
    } catch (TimeoutException e) {
      throw failure("has not answered for " + timeout.toSeconds() + " seconds", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw failure("was not waited for", e);
    } finally {
      reply.cancel(true);
    }
  }

  private static void append(ByteArrayOutputStream reply, byte[] more) {
    if (reply.size() + more.length > MOST_REPLY_BYTES) {
      throw new IllegalStateException("its reply is larger than 16 MiB");
    }
    reply.writeBytes(more);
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
          HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(timeout);
      http = (tls == null ? builder : builder.sslContext(tls.context())).build();
    }
    return http;
  }

  @Override
  public String toString() {
    return "The schema registry at " + url.scheme() + "://" + url.hosts();
  }
}
