package dev.turnout.faults;

import dev.turnout.faults.HistoryEvent.Fact;
import dev.turnout.faults.HistoryEvent.Side;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Holds what users were told against what the routers could know. */
final class StatusChecker {
  final List<String> falsePasses = new ArrayList<>();
  final List<String> falseZeros = new ArrayList<>();

  private final Map<Fact, Integer> knownSince = new EnumMap<>(Fact.class);
  private int outcomes;
  private int spent;
  private @Nullable String spentOn;

  StatusChecker(RouteHistory history) {
    List<HistoryEvent> events = history.events();
    for (int position = 0; position < events.size(); position++) {
      HistoryEvent event = events.get(position);
      if (event instanceof HistoryEvent.Known known) {
        knownSince.put(known.fact(), known.holds() ? position : Integer.MAX_VALUE);
      } else if (event instanceof HistoryEvent.Reported reported
          && reported.side() != Side.LEGACY) {
        outcomes += reported.count();
      } else if (event instanceof HistoryEvent.Spent used) {
        spent = outcomes;
        spentOn = used.step();
      } else if (event instanceof HistoryEvent.Shown shown) {
        judge(shown, "entry " + (position + 1) + ": ");
      }
    }
  }

  private void judge(HistoryEvent.Shown shown, String where) {
    int evidence = Objects.equals(shown.step(), spentOn) ? outcomes : outcomes - spent;
    if (shown.pass() && evidence < Outcomes.TO_PASS) {
      falsePasses.add(where + "a pass on " + evidence + " outcomes of the step");
    } else if (shown.pass() && heldThroughout(Fact.STORE_UNREACHABLE, shown)) {
      falsePasses.add(where + "a pass while the store could not be read");
    }
    if (Objects.equals(shown.shadowDepth(), 0L)
        && heldThroughout(Fact.SHADOW_HOLDS_MESSAGES, shown)) {
      falseZeros.add(where + "a depth of 0 for a queue that had held messages from the start");
    }
  }

  private boolean heldThroughout(Fact fact, HistoryEvent.Shown shown) {
    return knownSince.getOrDefault(fact, Integer.MAX_VALUE) < shown.asked();
  }
}
