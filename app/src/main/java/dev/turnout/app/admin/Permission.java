package dev.turnout.app.admin;

import io.vertx.ext.web.RoutingContext;
import java.util.Set;

/** A permission that a request needs, with the {@code admin} keys whose tokens grant it. */
public enum Permission {
  READ("token or read_token"),
  SEND_OUTCOMES("token or outcomes_token"),
  CONTROL("token");

  /** The key under which {@link AccessCheck} leaves the caller's permissions on a request. */
  static final String HELD = "permissions";

  final String holders;

  Permission(String holders) {
    this.holders = holders;
  }

  public boolean isHeldBy(RoutingContext call) {
    return call.<Set<Permission>>get(HELD).contains(this);
  }
}
