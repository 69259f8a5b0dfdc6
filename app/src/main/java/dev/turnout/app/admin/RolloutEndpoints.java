package dev.turnout.app.admin;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.rollout.commands.Observer;
import dev.turnout.rollout.commands.Rollback;
import dev.turnout.rollout.commands.RouteControls;
import dev.turnout.rollout.commands.Status;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import dev.turnout.store.tables.HistoryEntry;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.RoutingContext;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The HTTP API for status, history, verdict, rollback and resume. It works as the commands do. */
public final class RolloutEndpoints implements Endpoints {

  private static final String ROUTE = "/api/routes/:route/";
  private static final int MOST_CHANGES = 1000;

  private final Supplier<Config> config;
  private final Store store;
  private final Observer process;

  record History(List<HistoryEntry> changes) {}

  record Judged(
      String route,
      Verdict verdict,
      Map<String, String> versions,
      @Nullable Instant judgedAt,
      @Nullable BigDecimal effectiveShare,
      @Nullable Boolean latched,
      List<Check> checks,
      @Nullable String problem) {}

  public RolloutEndpoints(Supplier<Config> config, Store store, Observer process) {
    this.config = config;
    this.store = store;
    this.process = process;
  }

  @Override
  public void addTo(ApiRoutes api) {
    answer(
        api.get("/api/status"),
        call -> Status.of(List.copyOf(config.get().routes().values()), store, process));
    answer(api.get(ROUTE + "status"), call -> Status.of(List.of(route(call)), store, process));
    answer(
        api.get(ROUTE + "history"),
        call -> new History(store.history().last(route(call).name(), limit(call))));
    answer(api.get(ROUTE + "verdict"), this::judged);
    api.post(ROUTE + "verdict", Permission.READ).blockingHandler(this::gate, false);
    answer(api.post(ROUTE + "rollback", Permission.CONTROL), this::rollback);
    answer(
        api.post(ROUTE + "resume", Permission.CONTROL),
        call -> new RouteControls(store).resume(route(call), Caller.of(call)));
  }

  /** Runs handlers in parallel, so that a rollback never waits behind a slow read. */
  private static void answer(Route route, Function<RoutingContext, Record> answer) {
    route.blockingHandler(call -> HttpReplies.json(call, 200, answer.apply(call)), false);
  }

  private Judged judged(RoutingContext call) {
    RouteConfig route = route(call);
    Status status = Status.of(List.of(route), store);
    Status.Route found = requireNonNull(status.routes().get(route.name()));
    return new Judged(
        route.name(),
        found.verdict(),
        found.versions(),
        found.judgedAt(),
        found.effectiveShare(),
        found.latched(),
        found.checks(),
        status.problem());
  }

  private void gate(RoutingContext call) {
    List<String> expected = List.of(call.request().getParam("expect", "pass").split(",", -1));
    if (!Stream.of(Verdict.values()).map(Verdict::label).toList().containsAll(expected)) {
      throw new HttpRefusal(
          400, "`expect` takes pass, abort or inconclusive, separated by commas.");
    }
    Judged judged = judged(call);
    HttpReplies.json(call, expected.contains(judged.verdict().label()) ? 200 : 412, judged);
  }

  private RouteControls.Result rollback(RoutingContext call) {
    RouteConfig route = route(call);
    try (Rollback rollback = new Rollback(store, config.get(), route)) {
      return rollback.make(Caller.of(call));
    } catch (StoreException e) {
      throw new HttpRefusal(
          503,
          "The rollback was not stored; run `turnout share %s 0`, which needs no store. %s"
              .formatted(route.name(), e.getMessage()));
    }
  }

  private static int limit(RoutingContext call) {
    String limit = call.request().getParam("limit", "100");
    if (!limit.matches("[1-9]\\d{0,3}") || Integer.parseInt(limit) > MOST_CHANGES) {
      throw new HttpRefusal(400, "`limit` takes 1 to " + MOST_CHANGES + ".");
    }
    return Integer.parseInt(limit);
  }

  private RouteConfig route(RoutingContext call) {
    return HttpRefusal.unlessRoute(config.get(), call.pathParam("route"));
  }
}
