package dev.turnout.app.dashboard;

import dev.turnout.testkit.tls.Certificates;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.PemKeyCertOptions;
import java.net.URI;

/** A reverse proxy as in front of a deployment: it ends TLS, and serves Turnout under a prefix. */
final class PrefixProxy implements AutoCloseable {
  private static final String PREFIX = "/ops/turnout/";

  private final Vertx vertx = Vertx.vertx();
  private final HttpClient client = vertx.createHttpClient();
  private final int port;

  PrefixProxy(int target) {
    Certificates.Pair pair = new Certificates().issue("localhost", "ec");
    PemKeyCertOptions keys =
        new PemKeyCertOptions()
            .setCertPath(pair.cert().toString())
            .setKeyPath(pair.key().toString());
    port =
        vertx
            .createHttpServer(new HttpServerOptions().setSsl(true).setKeyCertOptions(keys))
            .requestHandler(request -> forward(request, target))
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
  }

  URI address(String path) {
    return URI.create("https://127.0.0.1:" + port + PREFIX + path);
  }

  private void forward(HttpServerRequest request, int target) {
    if (!request.uri().startsWith(PREFIX)) {
      request.response().setStatusCode(404).end();
      return;
    }
    String path = request.uri().substring(PREFIX.length() - 1);
    request
        .body()
        .compose(
            body ->
                client
                    .request(request.method(), target, "127.0.0.1", path)
                    .compose(
                        onward -> {
                          onward.headers().setAll(request.headers()).remove("Host");
                          return onward.send(body);
                        }))
        .compose(
            reply -> {
              request
                  .response()
                  .setStatusCode(reply.statusCode())
                  .headers()
                  .setAll(reply.headers());
              return reply.body().compose(request.response()::end);
            })
        .onFailure(failure -> request.response().reset());
  }

  @Override
  public void close() {
    vertx.close().await();
  }
}
