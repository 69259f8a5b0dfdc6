package dev.turnout.rollout;

import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import dev.turnout.store.Heartbeat;
import dev.turnout.store.Store;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rolls a route back and resumes it, through the store alone. Fails with {@link StoreException}.
 */
public final class Controls {
  /**
   * @param changed false when the route already was as asked
   * @param warning what the operator should know at once
   */
  public record Result(String route, boolean latched, boolean changed, @Nullable String warning) {}

  private final Store store;
  private final Notebook notebook;

  public Controls(Store store) {
    this.store = store;
    notebook = new Notebook(store);
  }

  /**
   * @param by such as "by command"
   */
  public Result rollback(String route, String by, @Nullable String reason) {
    String why = reason == null ? "" : reason.replaceAll("\\p{Cc}+", " ").strip();
    Latch latch =
        new Latch(
            store.now(),
            Latch.ROLLBACK,
            "rolled back " + by + (why.isEmpty() ? "" : ": " + why),
            List.of());
    Move move = notebook.edit(route, state -> Rules.latch(state, latch));
    return new Result(route, true, !move.entries().isEmpty(), warning(route, move.state()));
  }

  public Result resume(String route) {
    Move move = notebook.edit(route, state -> Rules.resume(state, notebook.now()));
    return new Result(route, false, !move.entries().isEmpty(), null);
  }

  /** The routes that have a living router on this store, in order. */
  public List<String> runningRoutes() {
    return new Replicas(store.heartbeats().within(Replicas.SILENCE))
        .live().stream().map(Heartbeat::route).distinct().sorted().toList();
  }

  /** The split that routers have, or would have if they ran. */
  public Split split(RouteConfig route) {
    State state = notebook.state(route.name());
    Target target = Target.of(route, state, Replicas.read(store).apply(route.name()).lowest());
    return route.split().withShare(target.share().min(state.share())).withMirror(target.mirror());
  }

  private @Nullable String warning(String route, State state) {
    Replicas replicas = Replicas.read(store).apply(route);
    List<String> warnings = new ArrayList<>();
    if (replicas.live().isEmpty()) {
      warnings.add(
          "No router is running on this store. One that starts will follow the rollback; one that uses another store will not.");
    } else if (notebook.judgement(route, state).filter(last -> !last.legacyAlive()).isPresent()) {
      warnings.add(
          "Legacy shows no sign of life: no consumer, no draining queue and no recent outcome. Check that its workers run.");
    }
    if (replicas.hasSilentSender()) {
      warnings.add(
          "A router fell silent within the last 10 minutes without stopping. If it still runs, it may miss the rollback: stop it, or set the share to 0 in its file.");
    }
    return warnings.isEmpty() ? null : String.join(" ", warnings);
  }
}
