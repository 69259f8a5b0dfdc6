package dev.turnout.rollout.control;

import dev.turnout.brokers.Broker;
import dev.turnout.config.RouteConfig;
import dev.turnout.rollout.RouteAccess;
import dev.turnout.rollout.alerts.AlertSender;
import dev.turnout.rollout.state.RolloutRepository;
import dev.turnout.store.Store;
import java.util.List;

/** What the background tasks of one route work with. */
public record RouteContext(
    RouteController controller,
    RouteAccess access,
    StoreSession session,
    Store store,
    RolloutRepository repository,
    HistoryWriter history,
    AlertSender alerts) {

  /** The route's settings as they are now. */
  public RouteConfig route() {
    return controller.verticle().route();
  }

  public Broker broker() {
    return access.broker();
  }

  /** Puts an event in the log and the history. Never blocks. */
  void record(String event, String text) {
    history.add(controller, event, text);
  }

  /** Records an event, and posts it to the webhook. Never blocks. */
  public void alert(String event, String text) {
    record(event, text);
    alerts.send(route(), event, text, List.of());
  }
}
