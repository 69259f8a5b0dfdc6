package dev.turnout.app.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.app.admin.ApiRoutes;
import dev.turnout.app.admin.Endpoints;
import dev.turnout.app.admin.HtmlPages;
import dev.turnout.app.admin.HttpRefusal;
import dev.turnout.app.admin.HttpReplies;
import dev.turnout.app.admin.Permission;
import dev.turnout.comparator.ReportFolder;
import dev.turnout.comparator.ReportFormat;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.rollout.RouteAccess;
import dev.turnout.rollout.commands.Observer;
import dev.turnout.rollout.commands.Status;
import dev.turnout.store.Store;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;

/** The list of routes, each route's page, and the reports. */
public final class Dashboard implements Endpoints {
  /** A comparison that is older says nothing about what differs now. */
  private static final Duration FINDINGS_LAST = Duration.ofMinutes(15);

  private final Supplier<Config> config;
  private final Store store;
  private final Function<String, RouteAccess> access;
  private final Observer process;
  private final Map<String, ReportCache> caches = new ConcurrentHashMap<>();
  private final Map<String, MessageRates> rates = new ConcurrentHashMap<>();

  public Dashboard(
      Supplier<Config> config,
      Store store,
      Function<String, RouteAccess> access,
      Observer process) {
    this.config = config;
    this.store = store;
    this.access = access;
    this.process = process;
  }

  @Override
  public void addTo(ApiRoutes api) {
    page(api, "/", this::home);
    page(api, "/report", this::report);
    page(api, "/reports/:file", this::pastReport);
    script(api, "dashboard.js");
    script(api, "update.js");
  }

  private static void page(ApiRoutes api, String path, Function<RoutingContext, String> html) {
    api.get(path).blockingHandler(call -> HtmlPages.send(call, 200, html.apply(call)), false);
  }

  private static void script(ApiRoutes api, String name) {
    api.get("/" + name)
        .blockingHandler(
            call -> HttpReplies.send(call, 200, "text/javascript; charset=utf-8", resource(name)),
            false);
  }

  private String home(RoutingContext call) {
    Config now = config.get();
    if (call.request().getParam("route") == null && now.routes().size() > 1) {
      return HtmlPages.render("list.jte", RouteList.of(status(now.routes().values())));
    }
    RouteConfig route = route(call);
    Status status = status(List.of(route));
    return HtmlPages.render(
        "route.jte",
        new RouteView(
            now,
            route,
            status,
            rates
                .computeIfAbsent(route.name(), name -> new MessageRates())
                .of(status, route.name()),
            status.problem() == null
                ? store.history().last(route.name(), RouteView.CHANGES)
                : List.of(),
            cache(route).latest(),
            Permission.CONTROL.isHeldBy(call)));
  }

  private Status status(Collection<RouteConfig> routes) {
    return Status.of(List.copyOf(routes), store, new ThisProcess());
  }

  /** Knows the comparisons that the pages have made, and its own routers even without the store. */
  private final class ThisProcess implements Observer {
    @Override
    public ZoneId zone() {
      return config.get().reports().zone();
    }

    @Override
    public Optional<List<String>> findings(String route) {
      return Optional.ofNullable(caches.get(route))
          .map(cache -> cache.peek().report())
          .filter(report -> report.to().plus(FINDINGS_LAST).isAfter(store.clock().instant()))
          .map(report -> report.routes().get(route))
          .map(RouteReport::findings);
    }

    @Override
    public Optional<OwnRouter> ownRouter(String route) {
      return process.ownRouter(route);
    }
  }

  private String report(RoutingContext call) {
    RouteConfig route = route(call);
    ReportCache.Contents cached = cache(route).latest();
    if (cached.report() == null) {
      String why = requireNonNullElse(cached.problem(), "It is being made; reload in a moment.");
      return HtmlPages.render(
          "notice.jte", new HtmlPages.Notice("Last hour's report of " + route.name(), why, "."));
    }
    return ReportFormat.HTML.render(cached.report());
  }

  private String pastReport(RoutingContext call) {
    Path file =
        new ReportFolder(config.get().reports().directory())
            .page(call.pathParam("file"))
            .orElseThrow(() -> new HttpRefusal(404, "There is no such report."));
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private RouteConfig route(RoutingContext call) {
    Config now = config.get();
    return HttpRefusal.unlessRoute(
        now, call.request().getParam("route", now.routes().keySet().iterator().next()));
  }

  private ReportCache cache(RouteConfig route) {
    return caches.computeIfAbsent(
        route.name(), name -> new ReportCache(config, store, name, access.apply(name)));
  }

  private static String resource(String name) {
    try (InputStream text = requireNonNull(Dashboard.class.getResourceAsStream(name))) {
      return new String(text.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
