package dev.turnout.schemas;

import dev.turnout.connections.ConfigException;
import dev.turnout.connections.Options;
import dev.turnout.connections.Tls;
import dev.turnout.connections.Url;
import dev.turnout.messages.Format;
import dev.turnout.messages.Schemas;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The registry that {@code schema_registry} names. It is first called when a schema is needed. */
public final class SchemaRegistry implements Schemas {
  public static final String SETTING = "schema_registry";

  private static final Duration TIMEOUT = Duration.ofSeconds(4);
  private static final Duration REPLICA_LAG = Duration.ofMinutes(2);

  private static final CompletableFuture<Boolean> READY = CompletableFuture.completedFuture(true);

  /** Equal settings give one instance, so that fetched schemas outlast a reload of the file. */
  private static final Map<Address, SchemaRegistry> SHARED = new ConcurrentHashMap<>();

  private record Address(Url url, @Nullable Tls tls) {}

  /** What {@link #check} did and found. Each error names its fix. */
  public record Findings(List<String> created, List<String> errors, List<String> warnings) {
    Findings() {
      this(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }
  }

  private final RegistryClient client;
  private final SchemaCache byId;
  private final SchemaCache unlessLong;
  private final Map<String, Schemas> byTopic = new ConcurrentHashMap<>();

  SchemaRegistry(RegistryClient client, Duration replicaLag) {
    this(client, replicaLag, null, id -> READY);
  }

  /**
   * @param topic null takes no key for a plain long
   * @param beforeUse starts what a schema's messages wait for
   */
  private SchemaRegistry(
      RegistryClient client,
      Duration replicaLag,
      @Nullable String topic,
      Function<String, CompletableFuture<?>> beforeUse) {
    this.client = client;
    Function<Predicate<String>, SchemaCache> cache =
        wanted ->
            new SchemaCache(
                client.toString(),
                id -> load(client, id, wanted, beforeUse),
                beforeUse,
                replicaLag);
    byId = cache.apply(id -> true);
    unlessLong =
        topic == null ? byId : cache.apply(new TopicSubjects(client, topic)::framesKeysWith);
  }

  private static @Nullable Decoder load(
      RegistryClient client,
      String id,
      Predicate<String> wanted,
      Function<String, CompletableFuture<?>> beforeUse) {
    try {
      return wanted.test(id) ? new SchemaLoader(client).load(id) : null;
    } catch (RegistryException e) {
      if (e.mayPass()) {
        // The message may be forwarded now, and no later one may ask for its schema.
        var unused = beforeUse.apply(id);
      }
      throw e;
    }
  }

  /** Reads a route's or a worker's setting, without I/O. Null if it has none. */
  public static @Nullable Schemas read(Options settings, Format format) {
    boolean mapping = settings.isSection(SETTING);
    Options section = mapping ? settings.section(SETTING) : settings;
    Url url = section.value(mapping ? "url" : SETTING, SchemaRegistry::parse).orElse(null);
    if (url == null && mapping) {
      throw section.wrong("url", "is missing; write it like https://user:password@registry:8081");
    }
    if (url == null) {
      return null;
    }
    if (format != Format.JSON) {
      throw settings.wrong(SETTING, "works only with the format json; remove one of them");
    }
    return SHARED.computeIfAbsent(
        new Address(url, mapping ? Tls.read(section, url, "https") : null),
        address ->
            new SchemaRegistry(
                new RegistryClient(address.url(), address.tls(), TIMEOUT), REPLICA_LAG));
  }

  private static Url parse(String text) {
    Url url = Url.parse(text);
    if (!List.of("http", "https").contains(url.scheme()) || !url.query().isEmpty()) {
      throw new IllegalArgumentException(
          "is not a registry's URL; write it like https://user:password@registry:8081");
    }
    return url;
  }

  @Override
  public @Nullable Decoder find(String id) {
    return byId.find(id);
  }

  @Override
  public @Nullable Decoder findUnlessLong(String id) {
    return unlessLong.find(id);
  }

  @Override
  public int highestId() {
    return Math.max(byId.highestId(), unlessLong.highestId());
  }

  @Override
  public Schemas ofTopic(String topic) {
    return byTopic.computeIfAbsent(
        topic, name -> new SchemaRegistry(client, REPLICA_LAG, name, id -> READY));
  }

  @Override
  public Schemas forRouting(String source, List<String> sides) {
    SubjectUpkeep upkeep = new SubjectUpkeep(new SideSubjects(client, source, sides));
    return new SchemaRegistry(client, REPLICA_LAG, source, upkeep::cover);
  }

  /**
   * Checks that the source's latest schemas can be used, and that the sides have them too. Blocks.
   *
   * @param create whether to give the sides the subjects that they lack
   */
  public Findings check(String source, List<String> sides, boolean create) {
    Findings findings = new Findings();
    try {
      List<String> ids = new SideSubjects(client, source, sides).reconcile(create, findings);
      ids.forEach(new SchemaLoader(client)::load);
      if (ids.isEmpty()) {
        findings
            .warnings()
            .add(
                "%s has no subject such as %s-value; make sure that it is the one that producers use."
                    .formatted(client, source));
      }
    } catch (RegistryException | ConfigException e) {
      findings.errors().add(String.valueOf(e.getMessage()));
    }
    return findings;
  }

  @Override
  public String toString() {
    return client.toString();
  }
}
