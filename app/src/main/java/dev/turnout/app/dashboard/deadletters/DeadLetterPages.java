package dev.turnout.app.dashboard.deadletters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.app.admin.ApiRoutes;
import dev.turnout.app.admin.Caller;
import dev.turnout.app.admin.Endpoints;
import dev.turnout.app.admin.HttpRefusal;
import dev.turnout.app.admin.HttpReplies;
import dev.turnout.app.admin.Permission;
import dev.turnout.brokers.BrokerException;
import dev.turnout.common.DaemonThreads;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.connections.ConfigException;
import dev.turnout.rollout.RouteAccess;
import dev.turnout.rollout.deadletters.DeadLetterFilter;
import dev.turnout.rollout.deadletters.Letterbox;
import dev.turnout.rollout.deadletters.ReportedFailures;
import dev.turnout.rollout.state.Actor;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The pages {@code dead-letters} and {@code dead-letter}. They need no script. */
public final class DeadLetterPages implements Endpoints {
  private static final String POLICY =
      "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; base-uri 'none'";
  private static final TemplateEngine TEMPLATES =
      TemplateEngine.createPrecompiled(null, ContentType.Html, null, "dev.turnout.app.templates");
  private static final int MOST_WAITING = 16;

  /**
   * A route's requests take turns, since on some brokers a look hides the letters from another.
   * They have a thread of their own, so that a rollback never waits behind them.
   */
  private record Lane(Executor thread, ReportedFailures failures) {}

  private record Request(RoutingContext call, LetterQuery query, RouteLetters letters) {}

  private final Supplier<Config> config;
  private final Store store;
  private final Function<String, RouteAccess> access;
  private final Map<String, Lane> lanes = new ConcurrentHashMap<>();

  public DeadLetterPages(
      Supplier<Config> config, Store store, Function<String, RouteAccess> access) {
    this.config = config;
    this.store = store;
    this.access = access;
  }

  @Override
  public void addTo(ApiRoutes api) {
    api.get("/dead-letters").handler(inTurn(this::list));
    api.get("/dead-letter").handler(inTurn(this::letter));
    // A look that uses up a delivery attempt is a change, which no link or reload may make.
    api.post("/read-dead-letters", Permission.CONTROL).handler(inTurn(this::list));
    api.post("/dead-letter", Permission.CONTROL).handler(inTurn(this::letter));
    api.post("/dead-letters", Permission.CONTROL).handler(inTurn(this::replay));
  }

  private void list(Request request) {
    LetterQuery query = request.query();
    RouteLetters letters = request.letters();
    DeadLetterFilter filter = query.filter(letters.reports().zone(), store.clock().instant());
    List<Letterbox> boxes =
        query.box().isEmpty() ? letters.boxes() : List.of(box(request, query.box()));
    List<BoxListing> listings =
        boxes.stream().map(box -> letters.list(box, filter, query.page())).toList();
    String form = request.call().request().getParam("replayed");
    ReplayReceipts.Result result =
        form == null ? null : new ReplayReceipts(store, query.route()).of(form).orElse(null);
    send(request, 200, "list", Map.of("view", view(request, result), "listings", listings));
  }

  private void letter(Request request) {
    LetterQuery query = request.query();
    Letterbox box = box(request, query.box());
    Optional<BoxListing> unread = request.letters().unread(box);
    if (unread.isPresent()) {
      send(request, 200, "unread", Map.of("view", view(request, null), "listing", unread.get()));
      return;
    }
    request
        .letters()
        .find(box, query.id())
        .ifPresentOrElse(
            whole ->
                send(request, 200, "letter", Map.of("view", view(request, null), "whole", whole)),
            () -> refuse(request, 404, "It is not there. It may have been replayed or deleted."));
  }

  /** Answers with a redirect, so that reloading the result sends nothing. */
  private void replay(Request request) {
    RoutingContext call = request.call();
    ReplayForm form = ReplayForm.parse(requireNonNullElse(call.body().asString(UTF_8.name()), ""));
    Letterbox box = box(request, form.box());
    Actor actor = new Actor(Caller.of(call).by(), form.reason());
    new ReplayReceipts(store, request.query().route())
        .once(form.id(), () -> request.letters().replay(box, form.chosen(), form.to(), actor));
    call.response()
        .setStatusCode(303)
        .putHeader("Location", request.query().link() + "&replayed=" + form.id())
        .end();
  }

  private static Letterbox box(Request request, String name) {
    return request.letters().boxes().stream()
        .filter(box -> LetterQuery.nameOf(box).equals(name))
        .findFirst()
        .orElseThrow(() -> new ConfigException("This route keeps no dead letters there."));
  }

  private Handler<RoutingContext> inTurn(Consumer<Request> page) {
    return call -> {
      Config now = config.get();
      RouteConfig route =
          HttpRefusal.unlessRoute(
              now, call.request().getParam("route", now.routes().keySet().iterator().next()));
      LetterQuery query = LetterQuery.of(route.name(), call.queryParams());
      Lane lane = lanes.computeIfAbsent(route.name(), this::lane);
      boolean posted = call.request().method().equals(HttpMethod.POST);
      Runnable work =
          () -> {
            try {
              RouteAccess opened = access.apply(route.name());
              RouteLetters letters =
                  new RouteLetters(route, now.reports(), opened, store, lane.failures(), posted);
              answer(new Request(call, query, letters), page);
            } catch (RuntimeException e) {
              call.fail(e);
            }
          };
      try {
        lane.thread().execute(work);
      } catch (RejectedExecutionException e) {
        throw new HttpRefusal(503, "Too many requests wait for these dead letters; try again.");
      }
    };
  }

  private Lane lane(String route) {
    return new Lane(
        new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.MINUTES,
            new ArrayBlockingQueue<>(MOST_WAITING),
            DaemonThreads.named("dead letters of " + route)),
        new ReportedFailures(store, route));
  }

  private static void answer(Request request, Consumer<Request> page) {
    try {
      page.accept(request);
    } catch (ConfigException e) {
      refuse(request, 400, e.getMessage());
    } catch (BrokerException | StoreException e) {
      refuse(request, 503, e.getMessage());
    }
  }

  private static void refuse(Request request, int status, @Nullable String sentence) {
    LettersView view = view(request, new ReplayReceipts.Result(String.valueOf(sentence), false));
    send(request, status, "list", Map.of("view", view, "listings", List.of()));
  }

  private static LettersView view(Request request, ReplayReceipts.@Nullable Result notice) {
    return new LettersView(
        request.query(),
        request.letters().boxes(),
        Permission.CONTROL.isHeldBy(request.call()),
        !request.letters().reports().showValues(),
        notice);
  }

  private static void send(Request request, int status, String page, Map<String, Object> model) {
    StringOutput html = new StringOutput();
    TEMPLATES.render("deadletters/" + page + ".jte", model, html);
    request.call().response().putHeader("Content-Security-Policy", POLICY);
    HttpReplies.send(request.call(), status, "text/html; charset=utf-8", html.toString());
  }
}
