package dev.turnout.rows.pairing;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToIntBiFunction;
import java.util.stream.IntStream;

/**
 * Pairs one key's items as multisets: as many equal pairs as there can be, then the closest of the
 * rest. What is left over is on one side only.
 */
public record Pairing<T>(
    List<Pair<T>> equal, List<Pair<T>> mismatched, List<T> onlyLegacy, List<T> onlyShadow) {
  private static final int FEW_PAIRS = 2500;
  private static final int MAX_PAIRS = 250_000;

  public record Pair<T>(T legacy, T shadow) {}

  /**
   * @param distance how many fields differ
   * @param fingerprint of an item, given whether it is legacy's; mostly the same for equal ones
   */
  public record Rules<T>(
      ToIntBiFunction<T, T> distance, BiFunction<T, Boolean, String> fingerprint) {}

  public int matched() {
    return equal.size();
  }

  public static <T> Pairing<T> of(List<T> legacy, List<T> shadow, Rules<T> rules) {
    if (legacy.size() == 1 && shadow.size() == 1) {
      return inOrder(legacy, shadow, rules);
    }
    if ((long) legacy.size() * shadow.size() <= FEW_PAIRS) {
      return best(legacy, shadow, rules);
    }
    // There are too many to try every pair, so first pair those with equal fingerprints.
    NavigableMap<String, Pair<List<T>>> alike = new TreeMap<>();
    Function<String, Pair<List<T>>> empty =
        print -> new Pair<>(new ArrayList<>(), new ArrayList<>());
    legacy.forEach(
        i -> alike.computeIfAbsent(rules.fingerprint().apply(i, true), empty).legacy().add(i));
    shadow.forEach(
        i -> alike.computeIfAbsent(rules.fingerprint().apply(i, false), empty).shadow().add(i));
    List<Pair<T>> equal = new ArrayList<>();
    List<T> legacyLeft = new ArrayList<>();
    List<T> shadowLeft = new ArrayList<>();
    for (Pair<List<T>> group : alike.values()) {
      Pairing<T> paired = inOrder(group.legacy(), group.shadow(), rules);
      equal.addAll(paired.equal());
      paired.mismatched().forEach(pair -> legacyLeft.add(pair.legacy()));
      paired.mismatched().forEach(pair -> shadowLeft.add(pair.shadow()));
      legacyLeft.addAll(paired.onlyLegacy());
      shadowLeft.addAll(paired.onlyShadow());
    }
    Pairing<T> rest =
        (long) legacyLeft.size() * shadowLeft.size() <= MAX_PAIRS
            ? best(legacyLeft, shadowLeft, rules)
            : inOrder(legacyLeft, shadowLeft, rules);
    equal.addAll(rest.equal());
    return new Pairing<>(equal, rest.mismatched(), rest.onlyLegacy(), rest.onlyShadow());
  }

  private static <T> Pairing<T> inOrder(List<T> legacy, List<T> shadow, Rules<T> rules) {
    int pairs = Math.min(legacy.size(), shadow.size());
    List<Pair<T>> equal = new ArrayList<>(pairs);
    List<Pair<T>> mismatched = new ArrayList<>();
    for (int i = 0; i < pairs; i++) {
      boolean differ = rules.distance().applyAsInt(legacy.get(i), shadow.get(i)) > 0;
      (differ ? mismatched : equal).add(new Pair<>(legacy.get(i), shadow.get(i)));
    }
    return new Pairing<>(
        equal,
        mismatched,
        legacy.subList(pairs, legacy.size()),
        shadow.subList(pairs, shadow.size()));
  }

  private static <T> Pairing<T> best(List<T> legacy, List<T> shadow, Rules<T> rules) {
    int[][] distance = new int[legacy.size()][shadow.size()];
    int farthest = 0;
    for (int l = 0; l < legacy.size(); l++) {
      for (int s = 0; s < shadow.size(); s++) {
        distance[l][s] = rules.distance().applyAsInt(legacy.get(l), shadow.get(s));
        farthest = Math.max(farthest, distance[l][s]);
      }
    }
    int[] partner = new int[shadow.size()];
    Arrays.fill(partner, -1);
    BitSet free = new BitSet();
    for (int l = 0; l < legacy.size(); l++) {
      free.set(l, !findEqual(l, distance, partner, new BitSet()));
    }
    List<Pair<T>> equal =
        IntStream.range(0, partner.length)
            .filter(s -> partner[s] >= 0)
            .mapToObj(s -> new Pair<>(legacy.get(partner[s]), shadow.get(s)))
            .toList();
    List<Pair<T>> mismatched = new ArrayList<>();
    for (int apart = 1; apart <= farthest; apart++) {
      for (int l = free.nextSetBit(0); l >= 0; l = free.nextSetBit(l + 1)) {
        for (int s = 0; s < partner.length && free.get(l); s++) {
          if (partner[s] < 0 && distance[l][s] == apart) {
            partner[s] = l;
            free.clear(l);
            mismatched.add(new Pair<>(legacy.get(l), shadow.get(s)));
          }
        }
      }
    }
    return new Pairing<>(
        equal,
        mismatched,
        free.stream().mapToObj(legacy::get).toList(),
        IntStream.range(0, partner.length)
            .filter(s -> partner[s] < 0)
            .mapToObj(shadow::get)
            .toList());
  }

  /** Searches for an augmenting path: with a tolerance, an item may have to change its partner. */
  private static boolean findEqual(int item, int[][] distance, int[] partner, BitSet tried) {
    for (int s = 0; s < partner.length; s++) {
      if (distance[item][s] == 0 && partner[s] < 0) {
        partner[s] = item;
        return true;
      }
    }
    for (int s = 0; s < partner.length; s++) {
      if (distance[item][s] == 0 && !tried.get(s)) {
        tried.set(s);
        if (findEqual(partner[s], distance, partner, tried)) {
          partner[s] = item;
          return true;
        }
      }
    }
    return false;
  }
}
