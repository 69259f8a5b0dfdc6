package dev.turnout.app.admin;

import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;

/** Ends a request with an HTTP status and a sentence for the caller. */
public final class HttpRefusal extends RuntimeException {
  final int status;

  public HttpRefusal(int status, String sentence) {
    super(sentence, null, false, false);
    this.status = status;
  }

  /** The route that a request names, or a 404. */
  public static RouteConfig unlessRoute(Config config, String name) {
    RouteConfig route = config.routes().get(name);
    if (route == null) {
      throw new HttpRefusal(
          404, "No such route; there are " + String.join(", ", config.routes().keySet()) + ".");
    }
    return route;
  }
}
