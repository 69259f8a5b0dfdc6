package dev.turnout.bench.verdicts;

import dev.turnout.messages.Job;
import dev.turnout.messages.Message;
import java.util.Map;
import java.util.SplittableRandom;

/**
 * One simulated message.
 *
 * @param customer the route's key
 * @param traits stands for everything else in it, which both sides see alike
 */
record SimulatedOrder(
    int number, int customer, JobType type, long cents, long routedAt, long traits)
    implements Message {
  private static final byte[] NONE = {};

  Job job() {
    return new Job(type.label, id(), 1, key(), null);
  }

  String id() {
    return "m" + number;
  }

  String key() {
    return "c" + customer;
  }

  /** Whether it is among the given part of all messages that have this trait. */
  boolean has(String trait, double part) {
    return new SplittableRandom(traits + trait.hashCode()).nextDouble() < part;
  }

  @Override
  public byte[] body() {
    return NONE;
  }

  @Override
  public Map<String, String> headers() {
    return Map.of();
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  @Override
  public byte[] metadata() {
    return NONE;
  }
}
