package dev.turnout.app.delivery;

import dev.turnout.config.EndpointConfig;
import dev.turnout.connections.Tls;
import dev.turnout.messages.Side;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.MultiMap;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.PoolOptions;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.TrustOptions;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sends requests to one endpoint, each within its timeout, and follows no redirect. Thread-safe.
 */
final class EndpointClient implements AutoCloseable {
  static final String SHUTDOWN = "Shutdown";

  /** Below the 5 s after which Node and uvicorn close an idle connection. */
  private static final int KEEP_ALIVE_SECONDS = 4;

  private static final long CONNECT_MILLIS = 10_000;

  /** A request got no whole answer. The type is for the outcome's {@code error_type}. */
  static final class NoAnswer extends RuntimeException {
    final String type;

    /** False when the endpoint has certainly not seen the request. */
    final boolean sent;

    NoAnswer(String type, @Nullable String reason, boolean sent) {
      super(reason, null, false, false);
      this.type = type;
      this.sent = sent;
    }
  }

  private final Vertx vertx;
  private final Context loop;
  private final HttpClient client;
  private final RequestOptions address;
  private final long timeoutMillis;

  /** Used only on the event loop. */
  private final Set<Call> calls = new HashSet<>();

  EndpointClient(Vertx vertx, EndpointConfig endpoint) {
    this.vertx = vertx;
    loop = vertx.getOrCreateContext();
    timeoutMillis = endpoint.timeout().toMillis();
    address = new RequestOptions().setAbsoluteURI(endpoint.url());
    HttpClientOptions options =
        new HttpClientOptions()
            .setKeepAliveTimeout(KEEP_ALIVE_SECONDS)
            .setDecompressionSupported(true)
            .setMaxHeaderSize(Answer.MOST_BYTES)
            .setConnectTimeout((int) Math.min(timeoutMillis, CONNECT_MILLIS));
    Tls tls = endpoint.tls();
    if (tls != null) {
      options.setTrustOptions(TrustOptions.wrap(tls.trustManagers()));
      if (tls.cert() != null) {
        options.setKeyCertOptions(KeyCertOptions.wrap(tls.keyManagers()));
      }
    }
    int connections = endpoint.spec().concurrency() + 1;
    client =
        vertx
            .httpClientBuilder()
            .with(options)
            .with(new PoolOptions().setHttp1MaxSize(connections))
            .withConnectHandler(InterimAnswers::skipOn)
            .build();
  }

  /** One event loop for all deliveries, so that none of their work runs on the router's. */
  static Vertx eventLoop() {
    return Vertx.vertx(
        new VertxOptions()
            .setEventLoopPoolSize(1)
            .setUseDaemonThread(true)
            .setFileSystemOptions(
                new FileSystemOptions()
                    .setClassPathResolvingEnabled(false)
                    .setFileCachingEnabled(false)));
  }

  /** Fails with {@link NoAnswer}. */
  Future<Answer> post(MultiMap headers, byte[] body) {
    return send(HttpMethod.POST, headers, body);
  }

  /** Asks the endpoint how it would run that side's jobs, without sending one. */
  Future<Answer> preflight(Side side) {
    MultiMap headers = HttpHeaders.headers().add(JobRequest.SIDE_HEADER, side.label());
    return send(HttpMethod.OPTIONS, headers, new byte[0]);
  }

  private Future<Answer> send(HttpMethod method, MultiMap headers, byte[] body) {
    Call call = new Call();
    RequestOptions options = new RequestOptions(address).setMethod(method).setHeaders(headers);
    loop.runOnContext(now -> call.begin(options, Buffer.buffer(body)));
    return call.answer.future();
  }

  /** Fails the requests that are running, and closes their connections. */
  void abort() {
    loop.runOnContext(
        now -> List.copyOf(calls).forEach(call -> call.fail(SHUTDOWN, "Turnout stopped first.")));
  }

  @Override
  public void close() {
    var unused = client.close();
  }

  private final class Call {
    final Promise<Answer> answer = Promise.promise();
    private @Nullable HttpClientRequest request;
    private long timer;

    void begin(RequestOptions options, Buffer body) {
      calls.add(this);
      timer =
          vertx.setTimer(
              timeoutMillis, id -> fail("Timeout", "No answer came in " + timeoutMillis + " ms."));
      Future.succeededFuture(options)
          .compose(client::request)
          .onSuccess(connected -> write(connected, body))
          .onFailure(e -> fail("Unreachable", e.getMessage()));
    }

    private void write(HttpClientRequest connected, Buffer body) {
      if (!calls.contains(this)) {
        var unused = connected.reset();
        return;
      }
      request = connected;
      connected
          .send(body)
          .compose(this::read)
          .onSuccess(
              whole -> {
                if (end()) {
                  answer.complete(whole);
                }
              })
          .onFailure(e -> fail("ConnectionLost", e.getMessage()));
    }

    private Future<Answer> read(HttpClientResponse response) {
      Buffer body = Buffer.buffer();
      response.handler(
          chunk -> {
            if (body.length() <= Answer.MOST_BYTES) {
              body.appendBuffer(chunk);
            }
          });
      return response.end().map(new Answer(response.statusCode(), response.headers(), body));
    }

    void fail(String type, @Nullable String reason) {
      if (end()) {
        if (request != null) {
          var unused = request.reset();
        }
        answer.fail(new NoAnswer(type, reason, request != null));
      }
    }

    private boolean end() {
      vertx.cancelTimer(timer);
      return calls.remove(this);
    }
  }
}
