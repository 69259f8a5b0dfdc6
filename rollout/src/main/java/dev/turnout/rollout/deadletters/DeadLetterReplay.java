package dev.turnout.rollout.deadletters;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.common.Stopwatch;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import dev.turnout.connections.ConfigException;
import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.messages.formats.ReplayReset;
import dev.turnout.messages.formats.TimeLimits;
import dev.turnout.rollout.commands.RouteControls;
import dev.turnout.rollout.state.Actor;
import dev.turnout.router.SideChoice;
import dev.turnout.shadowwriter.Ledger;
import dev.turnout.shadowwriter.ReplayPacer;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sends dead letters to a side again. Each is removed only after the queue has confirmed it. */
public final class DeadLetterReplay {
  /** How often a replay writes the ledger and reads the share: as often as a router does. */
  private static final Duration STORE_EVERY = Duration.ofMillis(200);

  /**
   * @param sent or that would be, in a dry run
   * @param outsideShare left, because their keys are legacy's at the share in force
   * @param unfit left, because the queue will never take them
   * @param expired left, because a time limit that cannot be removed would end them unrun
   * @param stopped why it ended early; otherwise null
   */
  public record Summary(
      long sent, long outsideShare, long unfit, long expired, @Nullable String stopped) {
    /** What it did, after a verb such as "Sent". */
    public String words(String verb, Side to) {
      return "%s %s to the %s side.%s"
          .formatted(
              verb,
              ReportText.count(sent, "message"),
              to.label(),
              outsideShare == 0
                  ? ""
                  : " Left %s that the share in force gives to legacy; replay those to legacy."
                      .formatted(ReportText.number(outsideShare)));
    }

    /** Why some that it should have sent are still there; null if none are. */
    public @Nullable String problem(Side to) {
      if (stopped != null) {
        return "The replay stopped early, and the rest is where it was: " + stopped;
      }
      if (unfit > 0) {
        return "The %s queue cannot take %s; they are where they were."
            .formatted(to.label(), ReportText.count(unfit, "message"));
      }
      return expired == 0
          ? null
          : "Left %s whose time limit has passed and cannot be removed, as a worker would not run them; dispatch them again from the application."
              .formatted(ReportText.count(expired, "message"));
    }
  }

  private final RouteConfig route;
  private final Format format;
  private final Broker broker;
  private final Store store;
  private final Side to;
  private final QueueRef queue;
  private final Ledger ledger;
  private long sent;
  private long outsideShare;
  private long unfit;
  private long expired;
  private @Nullable String stopped;

  /** Throws {@link ConfigException} if dead letters may not go from those sides to that one. */
  public DeadLetterReplay(RouteConfig route, Broker broker, Store store, Set<Side> from, Side to) {
    if (to != Side.SHADOW && from.contains(Side.SHADOW)) {
      throw new ConfigException(
          "The shadow's dead letters are copies of work that legacy has done, and never go to a live side.");
    }
    if (to == Side.SHADOW && !from.equals(Set.of(Side.SHADOW))) {
      throw new ConfigException(
          "A live dead letter would be lost in the shadow; use --to legacy or --to candidate.");
    }
    QueueRef destination = route.topology().queue(to);
    if (destination == null) {
      throw new ConfigException("Route " + route.name() + " has no " + to.label() + " queue.");
    }
    this.route = route;
    format = route.topology().format();
    this.broker = broker;
    this.store = store;
    this.to = to;
    queue = destination;
    ledger = new Ledger(store, Long.MAX_VALUE);
    if (to == Side.CANDIDATE && split().share().isNone()) {
      throw new ConfigException(
          "The candidate's effective share is 0, so it gets no messages; replay to legacy.");
    }
  }

  public Summary count(DeadLetterScan letters, long limit) {
    Split split = split();
    sent = letters.stream().filter(letter -> admit(letter, split)).limit(limit).count();
    return new Summary(sent, outsideShare, 0, expired, null);
  }

  public Summary run(
      DeadLetterScan letters, long limit, long perSecond, Actor actor, Runnable progress) {
    ReplayPacer pacer = new ReplayPacer(perSecond);
    Stopwatch sinceStore = new Stopwatch();
    Split split = route.split().withShare(Percent.NONE);
    try (Sink sink = to == Side.SHADOW ? broker.sink(queue) : broker.liveSink(queue)) {
      List<RouteDeadLetter> page = List.of();
      while (stopped == null && sent < limit) {
        page = page.isEmpty() ? letters.next() : page;
        if (page.isEmpty()) {
          break;
        }
        int size = pacer.await(sent, Math.min(page.size(), limit - sent));
        letters.stopIfInterrupted();
        if (sinceStore.lap(STORE_EVERY)) {
          ledger.flush();
          // Read the share again, so that a rollback also ends a replay to the candidate.
          split = split();
        }
        send(sink, letters, admitted(page.subList(0, size), split));
        page = page.subList(size, page.size());
        progress.run();
      }
    } catch (BrokerException | StoreException e) {
      stopped = e.getMessage();
    }
    if (sent > 0) {
      record(actor);
    }
    return new Summary(sent, outsideShare, unfit, expired, stopped);
  }

  private Split split() {
    return to == Side.CANDIDATE ? new RouteControls(store).split(route) : route.split();
  }

  private List<RouteDeadLetter> admitted(List<RouteDeadLetter> letters, Split split) {
    return letters.stream().filter(letter -> admit(letter, split)).toList();
  }

  private boolean admit(RouteDeadLetter letter, Split split) {
    boolean admitted =
        to != Side.CANDIDATE
            || SideChoice.of(letter.job(), letter.dead().message(), split).side() == Side.CANDIDATE;
    outsideShare += admitted ? 0 : 1;
    if (admitted && TimeLimits.of(format, revived(letter)).hasExpired(Instant.now())) {
      expired++;
      return false;
    }
    return admitted;
  }

  private Message revived(RouteDeadLetter letter) {
    Message message = letter.dead().message();
    byte[] body = ReplayReset.body(format, message);
    return Arrays.equals(body, message.body()) ? message : broker.restore(body, message.metadata());
  }

  private void send(Sink sink, DeadLetterScan letters, List<RouteDeadLetter> some) {
    if (some.isEmpty()) {
      return;
    }
    Instant at = store.clock().instant();
    List<SendResult> results = sink.send(some.stream().map(this::revived).toList()).join();
    List<RouteDeadLetter> confirmed = new ArrayList<>();
    List<RoutedMessage> entries = new ArrayList<>();
    for (int i = 0; i < some.size(); i++) {
      SendResult result = results.get(i);
      if (result instanceof SendResult.Confirmed stored) {
        confirmed.add(some.get(i));
        entries.add(
            new RoutedMessage(some.get(i).job(), to, Reason.RESENT, stored.destinationId(), null));
      } else if (result instanceof SendResult.Unfit) {
        unfit++;
      } else if (!(result instanceof SendResult.Gone)) {
        // Gone is no failure: another replay took that dead letter.
        stopped = "the " + to.label() + " side takes no messages: " + SendResult.reasonOf(result);
      }
    }
    sent += confirmed.size();
    ledger.record(route.name(), at, entries.stream().map(route::stored).toList());
    letters.remove(confirmed);
  }

  private void record(Actor actor) {
    try {
      ledger.flush();
      String text =
          "replayed " + ReportText.count(sent, "dead letter") + " to the " + to.label() + " side";
      new RouteControls(store).record(route, "replay", text, actor);
    } catch (StoreException e) {
      stopped = requireNonNullElse(stopped, e.getMessage());
    }
  }
}
