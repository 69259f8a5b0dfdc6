package dev.turnout.testkit;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** What was published and what came out where, with the promises as checks over it. */
public final class Deliveries {
  private final Map<Integer, TestMessage> published = new ConcurrentHashMap<>();
  private final Map<String, List<String>> bodies = new HashMap<>();

  public void published(List<TestMessage> samples) {
    samples.forEach(sample -> published.put(sample.number(), sample));
  }

  public void received(String queue, List<String> taken) {
    bodies.computeIfAbsent(queue, unused -> new ArrayList<>()).addAll(taken);
  }

  public List<TestMessage> all() {
    return List.copyOf(published.values());
  }

  /** What came out of the queues, repeats included. Fails on an invented or altered message. */
  public List<TestMessage> in(String... queues) {
    return Stream.of(queues)
        .flatMap(queue -> bodies.getOrDefault(queue, List.of()).stream())
        .map(this::sampleOf)
        .toList();
  }

  /** Those of the samples that came out of none of the queues. */
  public List<TestMessage> absent(List<TestMessage> samples, String... queues) {
    Set<TestMessage> arrived = new HashSet<>(in(queues));
    return samples.stream().filter(sample -> !arrived.contains(sample)).toList();
  }

  public int duplicates(String... queues) {
    List<TestMessage> arrived = in(queues);
    return arrived.size() - new HashSet<>(arrived).size();
  }

  /** Messages that first came out after a later one of their key. Repeats are not breaks. */
  public List<TestMessage> orderBreaks(String queue) {
    Map<String, Integer> latest = new HashMap<>();
    return in(queue).stream()
        .distinct()
        .filter(sample -> latest.merge(sample.key(), sample.number(), Math::max) > sample.number())
        .toList();
  }

  private TestMessage sampleOf(String body) {
    TestMessage sample = published.get(TestMessage.numberIn(body));
    if (sample == null || !sample.body().equals(body)) {
      throw new AssertionError("Nobody published " + body);
    }
    return sample;
  }
}
