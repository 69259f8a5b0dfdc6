package dev.turnout.messages;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a route's messages keep their key, id and type.
 *
 * @param key tried in order, and the first found wins; empty when only {@code keyByType} is given
 * @param keyByType replaces {@code key} for those job types
 * @param id null for the format's or the broker's own
 * @param type null for the format's or the broker's own
 * @param schemas null without a schema registry
 */
public record JobLayout(
    Format format,
    List<Locator> key,
    Map<String, List<Locator>> keyByType,
    @Nullable Locator id,
    @Nullable Locator type,
    @Nullable Schemas schemas) {

  public JobLayout(
      Format format,
      List<Locator> key,
      Map<String, List<Locator>> keyByType,
      @Nullable Locator id,
      @Nullable Locator type) {
    this(format, key, keyByType, id, type, null);
  }

  public JobLayout withSchemas(@Nullable Schemas others) {
    return new JobLayout(format, key, keyByType, id, type, others);
  }

  /** The same for the messages of one topic, whose subjects tell its plain keys from frames. */
  public JobLayout ofTopic(String topic) {
    return schemas == null ? this : withSchemas(schemas.ofTopic(topic));
  }

  /** The steps of every path into the job. */
  List<List<String>> paths() {
    return locators()
        .filter(Locator.Field.class::isInstance)
        .map(locator -> ((Locator.Field) locator).steps())
        .toList();
  }

  boolean readsRecordKey() {
    Locator whole = new Locator.Property(Message.RECORD_KEY);
    return locators().anyMatch(one -> one instanceof Locator.RecordKeyField || one.equals(whole));
  }

  private Stream<Locator> locators() {
    return Stream.of(
            key.stream(),
            keyByType.values().stream().flatMap(List::stream),
            Stream.ofNullable(id),
            Stream.ofNullable(type))
        .flatMap(some -> some);
  }
}
