package dev.turnout.app.admin;

import io.vertx.ext.web.Route;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.BodyHandler;

/**
 * The only way to add an HTTP route, so that none can lack its access check or its size limit. A
 * handler may throw {@link HttpRefusal}; one that reads the store is added with {@code
 * blockingHandler}.
 */
public final class ApiRoutes {
  static final int MOST_BODY_BYTES = 64 << 10;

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
    upload(path, permission)
        .handler(
            call -> {
              // curl labels every body a form, and JSON does not parse as one.
              call.request().headers().remove("Content-Type");
              call.next();
            });
    return router.post(path).handler(BodyHandler.create(false).setBodyLimit(MOST_BODY_BYTES));
  }

  /** The handler reads the body itself, and must bound it. */
  Route upload(String path, Permission permission) {
    return router.post(path).handler(AccessCheck.needs(permission));
  }
}
