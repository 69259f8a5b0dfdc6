package dev.turnout.bench.verdicts;

import dev.turnout.config.Split;
import dev.turnout.messages.Reason;
import dev.turnout.messages.Side;
import dev.turnout.router.SideChoice;
import java.util.BitSet;
import java.util.SplittableRandom;

/** Makes messages, and deals them out by the router's own choice. */
final class SimulatedTraffic {
  /** More than twice what a healthy consumer needs to climb. */
  private static final int PLENTY_OF_KEYS = 2500;

  private static final int PLENTY_OF_MESSAGES = 150;

  private final Kind kind;
  private final SplittableRandom random;
  private final Consumers consumers;
  private final EvidenceFeed feed;
  private final ShopDatabase shop;
  private final FaultOracle witness;
  private final BitSet candidatesKeys = new BitSet();
  private int candidatesMessages;
  private int copies;
  private int sent;
  private long next;

  SimulatedTraffic(
      Kind kind,
      SplittableRandom random,
      Consumers consumers,
      EvidenceFeed feed,
      ShopDatabase shop,
      FaultOracle witness) {
    this.kind = kind;
    this.random = random;
    this.consumers = consumers;
    this.feed = feed;
    this.shop = shop;
    this.witness = witness;
  }

  /** Messages come at random intervals. */
  void flow(long from, long to, Split split) {
    for (next = Math.max(next, from + 1); next <= to; next += pause()) {
      JobType type = JobType.at(random.nextDouble());
      int customer = kind.customers.draw(random);
      long cents = random.nextLong(500, 20_000);
      route(new SimulatedOrder(sent++, customer, type, cents, next, random.nextLong()), split);
    }
  }

  void startStep() {
    candidatesKeys.clear();
    candidatesMessages = 0;
    copies = 0;
  }

  /** Whether the step has had so much traffic that a plan does not wait for lack of it. */
  boolean wasPlenty(boolean live) {
    boolean compared = copies >= PLENTY_OF_KEYS || candidatesKeys.cardinality() >= PLENTY_OF_KEYS;
    return compared && (!live || candidatesMessages >= PLENTY_OF_MESSAGES);
  }

  private long pause() {
    return Math.round(random.nextExponential() * Work.MINUTE / kind.perMinute);
  }

  private void route(SimulatedOrder order, Split split) {
    SideChoice choice = SideChoice.of(order.job(), order, split);
    if (choice.side() == Side.CANDIDATE) {
      candidatesKeys.set(order.customer());
      candidatesMessages++;
    }
    SimulatedDelivery live = consumers.deliver(order, choice.side());
    if (live.work().refused) {
      witness.see(live);
      record(consumers.deliver(order, Side.LEGACY), Reason.FALLBACK);
      return;
    }
    record(live, choice.reason());
    if (choice.mirrored()) {
      copies++;
      SimulatedDelivery copy = consumers.deliver(order, Side.SHADOW);
      record(copy, choice.reason());
      witness.seePair(live, copy);
    }
  }

  private void record(SimulatedDelivery delivery, Reason reason) {
    feed.add(delivery.work(), reason);
    shop.expect(delivery.work());
    witness.see(delivery);
  }
}
