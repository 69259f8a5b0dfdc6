package dev.turnout.spring.shadow;

import java.util.Map;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;

/** Turns off what Boot would do to shared systems by itself, whatever the application has set. */
public final class ShadowProperties {
  private static final Map<String, Object> OVERRIDES =
      Map.ofEntries(
          Map.entry("spring.liquibase.enabled", "false"),
          Map.entry("spring.sql.init.mode", "never"),
          Map.entry("spring.batch.jdbc.initialize-schema", "never"),
          Map.entry("spring.batch.job.enabled", "false"),
          Map.entry("spring.quartz.jdbc.initialize-schema", "never"),
          Map.entry("spring.quartz.auto-startup", "false"),
          Map.entry("spring.jpa.generate-ddl", "false"),
          Map.entry("spring.jpa.hibernate.ddl-auto", "none"),
          Map.entry("spring.data.mongodb.auto-index-creation", "false"),
          // A shadow may not use these servers, and should have no login for them.
          Map.entry("management.health.rabbit.enabled", "false"),
          Map.entry("management.health.jms.enabled", "false"),
          Map.entry("management.health.mail.enabled", "false"),
          Map.entry("management.health.redis.enabled", "false"),
          Map.entry("management.health.mongo.enabled", "false"),
          Map.entry("management.health.mongodb.enabled", "false"),
          Map.entry("management.endpoint.health.validate-group-membership", "false"),
          // A cache would keep rows that were rewound or rolled back, and may be production's.
          Map.entry("spring.cache.type", "none"),
          Map.entry("spring.jpa.properties.hibernate.cache.use_second_level_cache", "false"),
          Map.entry("spring.jpa.properties.hibernate.cache.use_query_cache", "false"));

  private ShadowProperties() {}

  public static void apply(ConfigurableEnvironment environment) {
    environment.getPropertySources().addFirst(new MapPropertySource("turnoutShadow", OVERRIDES));
    // Boot's view of all sources has to stay in front.
    ConfigurationPropertySources.attach(environment);
  }
}
