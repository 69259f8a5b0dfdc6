package dev.turnout.app.dashboard.deadletters;

import dev.turnout.brokers.BrokerException;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.config.ReportsConfig;
import dev.turnout.config.RouteConfig;
import dev.turnout.connections.ConfigException;
import dev.turnout.messages.Side;
import dev.turnout.rollout.RouteAccess;
import dev.turnout.rollout.deadletters.DeadLetterFilter;
import dev.turnout.rollout.deadletters.DeadLetterReplay;
import dev.turnout.rollout.deadletters.DeadLetterScan;
import dev.turnout.rollout.deadletters.DeadLetterScan.Purpose;
import dev.turnout.rollout.deadletters.Letterbox;
import dev.turnout.rollout.deadletters.ReportedFailures;
import dev.turnout.rollout.deadletters.RouteDeadLetter;
import dev.turnout.rollout.state.Actor;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Reads and replays a route's dead letters for a page.
 *
 * @param atAnyCost whether the user has agreed to a look that uses up a delivery attempt
 */
record RouteLetters(
    RouteConfig route,
    ReportsConfig reports,
    RouteAccess access,
    Store store,
    ReportedFailures failures,
    boolean atAnyCost) {
  static final int PAGE_LETTERS = 25;
  private static final int COSTLY_LETTERS = 100;
  private static final int MOST_SORTED = 1000;
  private static final int REPLAYS_PER_SECOND = 1000;
  private static final Duration PASS_WITHIN = Duration.ofSeconds(30);
  private static final List<Side> ORDER = List.of(Side.CANDIDATE, Side.LEGACY, Side.SHADOW);

  /** The candidate's come first, since they are what a migration is about. */
  List<Letterbox> boxes() {
    return Letterbox.of(access, Set.copyOf(ORDER)).stream()
        .filter(box -> !box.equals(new Letterbox(Side.SHADOW, true)))
        .sorted(Comparator.comparing(Letterbox::parked).thenComparing(b -> ORDER.indexOf(b.side())))
        .toList();
  }

  BoxListing list(Letterbox box, DeadLetterFilter filter, int page) {
    long skipped = (page - 1L) * PAGE_LETTERS;
    List<ShownLetter> found = new ArrayList<>();
    long size = 0;
    String problem = null;
    try (DeadLetterScan letters =
        open(
            box,
            Purpose.LOOK,
            letter -> filter.matches(letter, each -> ShownLetter.visible(each, reports)))) {
      size = letters.size();
      Optional<String> cost = letters.costOfLooking();
      if (cost.isPresent()) {
        return atAnyCost ? readOnce(box, letters) : BoxListing.unread(box, size, cost.get());
      }
      Stream<ShownLetter> shown;
      if (letters.hasOrder()) {
        shown = letters.stream().skip(skipped).map(letter -> ShownLetter.of(letter, reports));
      } else {
        List<ShownLetter> some =
            letters.stream().limit(MOST_SORTED).map(each -> ShownLetter.of(each, reports)).toList();
        if (some.size() == MOST_SORTED) {
          problem =
              "This queue has no order, so these pages hold any %s of the matches. Narrow the filters."
                  .formatted(ReportText.number((long) MOST_SORTED));
        } else if (letters.progress() < 1 && size > 0) {
          problem =
              "The queue counts more than it handed out. Its count may lag, and a FIFO queue hides a group's later letters until the earlier ones are gone.";
        }
        shown =
            some.stream()
                .sorted(Comparator.comparing(ShownLetter::failed).thenComparing(ShownLetter::id))
                .skip(skipped);
      }
      shown.limit(PAGE_LETTERS + 1).forEachOrdered(found::add);
    } catch (BrokerException | StoreException e) {
      problem = e.getMessage();
    }
    List<ShownLetter> onPage = found.stream().limit(PAGE_LETTERS).toList();
    return new BoxListing(box, size, skipped, onPage, found.size() > PAGE_LETTERS, problem, null);
  }

  /** One long page, since each further page would use up an attempt of all the earlier letters. */
  private BoxListing readOnce(Letterbox box, DeadLetterScan letters) {
    List<ShownLetter> some =
        letters.stream().limit(COSTLY_LETTERS).map(each -> ShownLetter.of(each, reports)).toList();
    String problem =
        some.size() == COSTLY_LETTERS && letters.size() > COSTLY_LETTERS
            ? "One look shows " + COSTLY_LETTERS + " letters. Use the filters to find others."
            : null;
    return new BoxListing(box, letters.size(), 0, some, false, problem, null);
  }

  /** The cost of a look that the user has yet to agree to, as a listing with no letters. */
  Optional<BoxListing> unread(Letterbox box) {
    if (atAnyCost) {
      return Optional.empty();
    }
    try (DeadLetterScan letters = open(box, Purpose.LOOK, DeadLetterFilter.ALL)) {
      return letters.costOfLooking().map(cost -> BoxListing.unread(box, letters.size(), cost));
    }
  }

  Optional<ShownLetter.Whole> find(Letterbox box, String id) {
    try (DeadLetterScan letters =
        open(box, Purpose.LOOK, letter -> letter.dead().id().equals(id))) {
      return letters.stream().findFirst().map(letter -> ShownLetter.whole(letter, reports));
    }
  }

  /** Replays the letters that have these fingerprints, and so none that the page did not show. */
  ReplayReceipts.Result replay(Letterbox box, Set<String> chosen, Side to, Actor actor) {
    Set<String> missing = new HashSet<>(chosen);
    try (DeadLetterScan letters =
        open(box, Purpose.REMOVE, letter -> missing.remove(letter.fingerprint()))) {
      DeadLetterReplay.Summary summary =
          new DeadLetterReplay(route, access.broker(), store, Set.of(box.side()), to)
              .run(letters, chosen.size(), REPLAYS_PER_SECOND, actor, () -> {});
      String text = summary.words("Sent", to);
      if (summary.problem(to) != null) {
        text += " " + summary.problem(to);
      } else if (!missing.isEmpty()) {
        text +=
            " Did not find %s again as shown, or somebody has replayed or deleted from this queue meanwhile. Choose again from what is there now."
                .formatted(ReportText.count(missing.size(), "message"));
      }
      return new ReplayReceipts.Result(text, summary.sent() == chosen.size());
    } catch (BrokerException | StoreException | ConfigException e) {
      return new ReplayReceipts.Result("The replay failed. " + e.getMessage(), false);
    }
  }

  private DeadLetterScan open(Letterbox box, Purpose purpose, Predicate<RouteDeadLetter> filter) {
    DeadLetterScan letters =
        DeadLetterScan.open(route, access, store, List.of(box), filter, purpose, failures);
    letters.endWithin(PASS_WITHIN);
    return letters;
  }
}
