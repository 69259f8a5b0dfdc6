package dev.turnout.app.admin;

/** A group of HTTP routes that {@link AdminServer} serves. */
public interface Endpoints {
  /** Called once, on the server's event loop. */
  void addTo(ApiRoutes api);
}
