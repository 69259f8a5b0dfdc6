package dev.turnout.schemas;

import dev.turnout.connections.ConfigException;
import dev.turnout.connections.Options;
import dev.turnout.connections.Tls;
import dev.turnout.connections.Url;
import dev.turnout.messages.Format;
import dev.turnout.messages.Schemas;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The registry that {@code schema_registry} names. It is first called when a schema is needed. */
public final class SchemaRegistry implements Schemas {
  public static final String SETTING = "schema_registry";

  private static final Logger LOG = LoggerFactory.getLogger(SchemaRegistry.class);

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
  private final SchemaCache cache;

  /**
   * @param subjects brought up to date before a new schema's messages can be read; null for none
   */
  private SchemaRegistry(RegistryClient client, @Nullable SideSubjects subjects) {
    this.client = client;
    SchemaLoader loader = new SchemaLoader(client);
    cache =
        new SchemaCache(
            client.toString(),
            id -> {
              Decoder decoder = loader.load(id);
              if (decoder != null && subjects != null) {
                share(subjects);
              }
              return decoder;
            });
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
        address -> new SchemaRegistry(new RegistryClient(address.url(), address.tls()), null));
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
    return cache.find(id);
  }

  @Override
  public Schemas forRouting(String source, List<String> sides) {
    return new SchemaRegistry(client, new SideSubjects(client, source, sides));
  }

  /** Only some consumers need the subjects, so a refusal holds up no message. */
  private static void share(SideSubjects subjects) {
    try {
      Findings findings = new Findings();
      subjects.reconcile(true, findings);
      findings.created().forEach(subject -> LOG.info("Created the {}", subject));
      findings.errors().forEach(error -> LOG.warn("{}", error));
    } catch (RegistryException e) {
      if (e.status == 0 || e.status >= 500) {
        throw e;
      }
      LOG.warn("The sides' subjects are not known: {}", e.getMessage());
    }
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
