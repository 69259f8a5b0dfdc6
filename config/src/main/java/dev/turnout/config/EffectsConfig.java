package dev.turnout.config;

import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How the effects that consumers report are compared. Fields are named by their dotted path within
 * an effect.
 *
 * @param hash the route's
 */
public record EffectsConfig(
    Set<String> ignore, Map<String, Tolerance> tolerance, @Nullable HashConfig hash) {
  public static final EffectsConfig EXACT = new EffectsConfig(Set.of(), Map.of());

  public EffectsConfig(Set<String> ignore, Map<String, Tolerance> tolerance) {
    this(ignore, tolerance, null);
  }
}
