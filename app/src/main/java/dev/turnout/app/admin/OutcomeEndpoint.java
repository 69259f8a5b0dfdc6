package dev.turnout.app.admin;

import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.shadowwriter.outcomes.OutcomeIntake;
import io.vertx.core.buffer.Buffer;
import io.vertx.ext.web.RoutingContext;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes outcome lines over HTTP, and answers once they are stored. It reads the body itself because
 * the stock body handler would parse what curl sends as a form. Runs on one event loop.
 */
public final class OutcomeEndpoint implements Endpoints {
  private static final int MOST_BODY_BYTES = 16 << 20;
  private static final int MOST_HELD_BYTES = 48 << 20;

  private final Supplier<Config> config;
  private final OutcomeIntake intake;
  private long heldBytes;

  public OutcomeEndpoint(Supplier<Config> config, OutcomeIntake intake) {
    this.config = config;
    this.intake = intake;
  }

  @Override
  public void addTo(ApiRoutes api) {
    api.upload("/api/outcomes", Permission.SEND_OUTCOMES)
        .handler(call -> receive(call, OutcomeOwner.ofQueue(routes().values(), queue(call))));
    api.upload("/api/routes/:route/:side/outcomes", Permission.SEND_OUTCOMES)
        .handler(call -> receive(call, named(call)));
  }

  private Map<String, RouteConfig> routes() {
    return config.get().routes();
  }

  private static String queue(RoutingContext call) {
    String queue = call.queryParams().get("queue");
    if (queue == null) {
      throw new HttpRefusal(400, "Name the queue that the jobs came from, as ?queue=NAME.");
    }
    return queue;
  }

  /** A worker may read other queues than its URL's, so a queue that it names decides the side. */
  private OutcomeOwner named(RoutingContext call) {
    RouteConfig route = routes().get(call.pathParam("route"));
    Optional<Side> side =
        Stream.of(Side.values())
            .filter(each -> each.label().equals(call.pathParam("side")))
            .findAny();
    if (route == null || side.isEmpty()) {
      throw new HttpRefusal(
          404, "Name a route of the configuration, and legacy, candidate or shadow.");
    }
    return call.queryParams().contains("queue")
        ? OutcomeOwner.ofQueue(List.of(route), queue(call))
        : new OutcomeOwner(route, side.get());
  }

  private void receive(RoutingContext call, OutcomeOwner owner) {
    Upload upload = new Upload(call);
    call.request()
        .handler(upload::add)
        .exceptionHandler(cut -> upload.drop())
        .endHandler(end -> upload.store(owner.route(), owner.side()));
  }

  private final class Upload {
    private final RoutingContext call;
    private @Nullable Buffer body = Buffer.buffer();

    Upload(RoutingContext call) {
      this.call = call;
    }

    void add(Buffer chunk) {
      if (body == null) {
        return;
      }
      if (body.length() + chunk.length() > MOST_BODY_BYTES) {
        drop();
        HttpReplies.refuse(
            call,
            413,
            "The body is over 16 MiB, and none of it was stored; send fewer lines at a time.");
      } else if (heldBytes + chunk.length() > MOST_HELD_BYTES) {
        drop();
        HttpReplies.refuse(
            call, 503, "Too many outcomes are waiting for the store; send these again shortly.");
      } else {
        heldBytes += chunk.length();
        body.appendBuffer(chunk);
      }
    }

    void drop() {
      heldBytes -= body == null ? 0 : body.length();
      body = null;
    }

    void store(RouteConfig route, Side side) {
      if (body == null) {
        return;
      }
      byte[] lines = body.getBytes();
      body = null;
      call.vertx()
          .executeBlocking(() -> intake.ingest(route, side, new ByteArrayInputStream(lines)))
          .onComplete(ended -> heldBytes -= lines.length)
          .onSuccess(ingested -> HttpReplies.json(call, ingested.bad() > 0 ? 422 : 200, ingested))
          .onFailure(call::fail);
    }
  }
}
