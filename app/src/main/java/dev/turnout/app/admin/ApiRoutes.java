package dev.turnout.app.admin;

import static java.util.Objects.requireNonNullElse;

import io.vertx.ext.web.Route;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;
import java.util.function.Supplier;

/**
 * The only way to add an HTTP route, so that none can lack its access check or its size limit. A
 * handler may throw {@link HttpRefusal}; one that reads the store is added with {@code
 * blockingHandler}.
 */
public final class ApiRoutes {
  private static final int MOST_BODY_BYTES = 64 << 10;
  private static final String BODY_LIMIT = "body limit";
  private static final String CONTENT_TYPE = "Content-Type";

  private final Router router;

  ApiRoutes(Router router) {
    this.router = router;
  }

  /** Needs {@link Permission#READ}. */
  public Route get(String path) {
    return router.get(path).handler(AccessCheck.needs(Permission.READ));
  }

  /** The handler finds a body of up to 64 KiB in {@link RoutingContext#body}. */
  public Route post(String path, Permission permission) {
    return withBody(() -> router.post(path), permission, MOST_BODY_BYTES);
  }

  /** The same for a path that takes every method, with a limit of its own. */
  public Route anyMethod(String path, Permission permission, int mostBytes) {
    return withBody(() -> router.route(path), permission, mostBytes);
  }

  private static Route withBody(Supplier<Route> route, Permission permission, int mostBytes) {
    route
        .get()
        .handler(AccessCheck.needs(permission))
        .handler(
            call -> {
              call.put(BODY_LIMIT, mostBytes)
                  .put(
                      CONTENT_TYPE, requireNonNullElse(call.request().getHeader(CONTENT_TYPE), ""));
              // curl labels every body a form, and JSON does not parse as one.
              call.request().headers().remove(CONTENT_TYPE);
              call.next();
            });
    return route.get().handler(BodyHandler.create(false).setBodyLimit(mostBytes));
  }

  /** What the request's body was labelled; empty if nothing. */
  public static String contentType(RoutingContext call) {
    return call.get(CONTENT_TYPE, "");
  }

  static int bodyLimit(RoutingContext call) {
    return call.get(BODY_LIMIT, MOST_BODY_BYTES);
  }

  /** The handler reads the body itself, and must bound it. */
  Route upload(String path, Permission permission) {
    return router.post(path).handler(AccessCheck.needs(permission));
  }
}
