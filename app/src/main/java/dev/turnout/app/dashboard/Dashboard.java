package dev.turnout.app.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.app.admin.ApiRoutes;
import dev.turnout.app.admin.Endpoints;
import dev.turnout.app.admin.HttpRefusal;
import dev.turnout.app.admin.HttpReplies;
import dev.turnout.app.admin.Permission;
import dev.turnout.brokers.BrokerException;
import dev.turnout.comparator.ReportFolder;
import dev.turnout.comparator.ReportFormat;
import dev.turnout.comparator.render.Page;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.rollout.RouteAccess;
import dev.turnout.rollout.commands.Status;
import dev.turnout.rollout.deadletters.DeadLetterFilter;
import dev.turnout.rollout.deadletters.DeadLetterScan;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import gg.jte.ContentType;
import gg.jte.TemplateEngine;
import gg.jte.output.StringOutput;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;

/** The pages at {@code /}. Their links are relative, so that they work behind a proxy's prefix. */
public final class Dashboard implements Endpoints {
  private static final String HTML = "text/html; charset=utf-8";
  private static final String POLICY =
      "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; connect-src 'self'; img-src data:; form-action 'none'; base-uri 'none'";
  private static final TemplateEngine TEMPLATES =
      TemplateEngine.createPrecompiled(null, ContentType.Html, null, "dev.turnout.app.templates");

  private final Supplier<Config> config;
  private final Store store;
  private final Function<String, RouteAccess> access;
  private final Map<String, ReportCache> caches = new ConcurrentHashMap<>();
  private final Map<String, MessageRates> rates = new ConcurrentHashMap<>();

  public Dashboard(Supplier<Config> config, Store store, Function<String, RouteAccess> access) {
    this.config = config;
    this.store = store;
    this.access = access;
  }

  @Override
  public void addTo(ApiRoutes api) {
    page(api, "/", this::home);
    page(api, "/report", this::report);
    page(api, "/letters", this::letters);
    page(api, "/reports/:file", this::pastReport);
    api.get("/dashboard.js")
        .blockingHandler(
            call -> HttpReplies.send(call, 200, "text/javascript; charset=utf-8", script()), false);
  }

  private static void page(ApiRoutes api, String path, Function<RoutingContext, String> html) {
    api.get(path)
        .blockingHandler(
            call -> {
              String page = html.apply(call);
              call.response().putHeader("Content-Security-Policy", POLICY);
              HttpReplies.send(call, 200, HTML, page);
            },
            false);
  }

  private String home(RoutingContext call) {
    Config now = config.get();
    if (call.request().getParam("route") == null && now.routes().size() > 1) {
      Status status = Status.of(List.copyOf(now.routes().values()), store);
      return render(
          "list.jte",
          new Listing("Routes", status.problem(), true, DashboardTables.routes(status)));
    }
    RouteConfig route = route(call);
    Status status = Status.of(List.of(route), store);
    return render(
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

  private String report(RoutingContext call) {
    RouteConfig route = route(call);
    ReportCache.Contents cached = cache(route).latest();
    if (cached.report() == null) {
      String why = requireNonNullElse(cached.problem(), "It is being made; reload in a moment.");
      return render(
          "list.jte", new Listing("Last hour's report of " + route.name(), why, false, List.of()));
    }
    return ReportFormat.HTML.render(cached.report());
  }

  private String letters(RoutingContext call) {
    RouteConfig route = route(call);
    String title = "Dead letters of " + route.name();
    try (DeadLetterScan letters =
        DeadLetterScan.open(
            route,
            access.apply(route.name()),
            store,
            Set.of(Side.values()),
            DeadLetterFilter.ALL)) {
      String cost =
          letters
              .costOfLooking()
              .map(why -> why + " Use `turnout dlq list`, which asks first.")
              .orElse(null);
      List<Page.Section> found =
          cost == null
              ? DashboardTables.letters(letters.stream(), config.get().reports())
              : List.of();
      return render("list.jte", new Listing(title, cost, false, found));
    } catch (BrokerException | StoreException e) {
      return render("list.jte", new Listing(title, e.getMessage(), false, List.of()));
    }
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

  private static String render(String template, Object model) {
    StringOutput html = new StringOutput();
    TEMPLATES.render(template, model, html);
    return html.toString();
  }

  private static String script() {
    try (InputStream script = requireNonNull(Dashboard.class.getResourceAsStream("dashboard.js"))) {
      return new String(script.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
