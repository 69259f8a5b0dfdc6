package dev.turnout.app.admin;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.common.Json;
import dev.turnout.rollout.state.Actor;
import io.vertx.ext.web.RoutingContext;

/** Who sent a request, and why. */
public final class Caller {
  /** The key under which {@link AccessCheck} leaves the name of the caller's token. */
  static final String NAME = "caller";

  private Caller() {}

  /**
   * The reason is the body's {@code reason}. A malformed body must not stop a rollback, so one that
   * is not JSON is itself the reason.
   */
  public static Actor of(RoutingContext call) {
    String body = requireNonNullElse(call.body().asString(), "");
    return Actor.overHttp(
        call.<String>get(NAME),
        Json.read(body, JsonNode.class).map(json -> json.path("reason").asText("")).orElse(body));
  }
}
