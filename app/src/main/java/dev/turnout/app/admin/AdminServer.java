package dev.turnout.app.admin;

import dev.turnout.app.CommandFailure;
import dev.turnout.config.AdminConfig;
import dev.turnout.connections.Tls;
import io.vertx.core.Future;
import io.vertx.core.VerticleBase;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.ServerSSLOptions;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The HTTP server: open health probes, and the given endpoints behind {@link AccessCheck}. */
public final class AdminServer extends VerticleBase {
  private static final Logger LOG = LoggerFactory.getLogger(AdminServer.class);
  private static final String TEXT = "text/plain; charset=utf-8";

  private final AdminConfig admin;
  private final BooleanSupplier ready;
  private final List<Endpoints> endpoints;
  private final Duration renewEvery;

  public AdminServer(AdminConfig admin, BooleanSupplier ready, List<Endpoints> endpoints) {
    this(admin, ready, endpoints, Duration.ofMinutes(1));
  }

  AdminServer(
      AdminConfig admin, BooleanSupplier ready, List<Endpoints> endpoints, Duration renewEvery) {
    this.admin = admin;
    this.ready = ready;
    this.endpoints = endpoints;
    this.renewEvery = renewEvery;
  }

  @Override
  public Future<?> start() {
    HttpServerOptions options =
        new HttpServerOptions()
            .setIdleTimeout(60)
            // A PHP worker takes its handshake one step further between two jobs.
            .setSslHandshakeTimeout(60)
            .setHandle100ContinueAutomatically(true)
            .setHttp2ClearTextEnabled(false);
    Tls tls = admin.tls();
    if (tls != null) {
      options.setSsl(true).setKeyCertOptions(KeyCertOptions.wrap(tls.keyManagers()));
    }
    return vertx
        .createHttpServer(options)
        .requestHandler(router())
        .listen(admin.port(), admin.host())
        .recover(this::cannotListen)
        .onSuccess(
            server -> {
              LOG.info(
                  "Listening on {}://{}",
                  tls == null ? "http" : "https",
                  admin.toString().replaceFirst("\\d+$", Integer.toString(server.actualPort())));
              if (tls != null) {
                vertx.setPeriodic(renewEvery.toMillis(), timer -> renewCertificate(server, tls));
              }
            });
  }

  /** Reads the certificate's files again, so that renewing it needs no restart. */
  private void renewCertificate(HttpServer server, Tls tls) {
    vertx
        .executeBlocking(
            () -> new ServerSSLOptions().setKeyCertOptions(KeyCertOptions.wrap(tls.keyManagers())))
        .compose(options -> server.updateSSLOptions(options, true))
        .onFailure(e -> LOG.warn("The old certificate stays in use: {}", e.getMessage()));
  }

  private Router router() {
    Router router = Router.router(vertx);
    router.route().handler(AdminServer::protect).failureHandler(HttpReplies::failed);
    // Health probes send no token, so these two paths are open. They reveal nothing else.
    router
        .get("/healthz")
        .method(HttpMethod.HEAD)
        .handler(call -> HttpReplies.send(call, 200, TEXT, "ok\n"));
    router.get("/readyz").method(HttpMethod.HEAD).handler(this::readiness);
    router.route().handler(new AccessCheck(admin));
    ApiRoutes api = new ApiRoutes(router);
    endpoints.forEach(group -> group.addTo(api));
    router.errorHandler(400, call -> HttpReplies.refuse(call, 400, "The request is malformed."));
    router.errorHandler(
        404,
        call ->
            HttpReplies.refuse(call, 404, "No such path. Try /api/status, /metrics or /readyz."));
    router.errorHandler(
        405, call -> HttpReplies.refuse(call, 405, "This path takes another method."));
    return router;
  }

  /** Sets security headers. Framed by another site, the rollback button could be clickjacked. */
  private static void protect(RoutingContext call) {
    call.response()
        .putHeader("X-Frame-Options", "DENY")
        .putHeader("X-Content-Type-Options", "nosniff")
        .putHeader("Cross-Origin-Resource-Policy", "same-origin")
        .putHeader("Cache-Control", "no-store");
    call.next();
  }

  private void readiness(RoutingContext call) {
    if (ready.getAsBoolean()) {
      HttpReplies.send(call, 200, TEXT, "ready\n");
    } else {
      HttpReplies.send(call, 503, TEXT, "a route is not consuming; see `turnout status`\n");
    }
  }

  private Future<HttpServer> cannotListen(Throwable cause) {
    return Future.failedFuture(
        new CommandFailure(
            "Cannot listen on %s (%s); is another Turnout running? Otherwise change admin.listen."
                .formatted(admin, cause.getMessage()),
            cause));
  }
}
