package dev.turnout.spring.shadow;

import dev.turnout.spring.jdbc.JobDataSources;
import dev.turnout.spring.support.Classes;
import dev.turnout.spring.support.Instrumentation;
import dev.turnout.spring.support.Proxies;
import javax.sql.DataSource;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.cache.CacheManager;
import org.springframework.cache.support.NoOpCache;
import org.springframework.jdbc.core.JdbcOperations;
import org.springframework.jdbc.core.namedparam.NamedParameterJdbcOperations;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.support.JdbcAccessor;

/** Keeps a shadow from changing a store outside the job's transaction. */
public final class ShadowStores {
  private ShadowStores() {}

  public static void install(Instrumentation instrumentation, JobDataSources dataSources) {
    Classes.find("org.flywaydb.core.Flyway")
        .ifPresent(type -> instrumentation.prepare(type, (flyway, name) -> neverMigrating(flyway)));
    instrumentation.beans(CacheManager.class, (manager, name) -> neverCaching(manager));
    instrumentation.clients(DataSource.class, dataSources::wrapIfBare);
    if (Classes.exists("org.springframework.jdbc.core.simple.JdbcClient")) {
      Templates.install(instrumentation);
    }
  }

  private static Object neverMigrating(Object flyway) {
    return Proxies.around(
        flyway,
        call ->
            call.getMethod().getName().matches("migrate|clean|repair|baseline|undo")
                ? null
                : call.proceed());
  }

  /** A cache would keep rows that were rewound or rolled back, and may be production's. */
  private static Object neverCaching(CacheManager manager) {
    return Proxies.around(
        manager,
        call ->
            call.getMethod().getName().equals("getCache")
                    && call.getArguments()[0] instanceof String cache
                ? new NoOpCache(cache)
                : call.proceed());
  }

  /** Reaches a pool that is no bean through the template that holds it. */
  private static final class Templates {
    static void install(Instrumentation instrumentation) {
      instrumentation.clients(
          JdbcOperations.class,
          (template, name) -> {
            if (template instanceof JdbcAccessor accessor && accessor.getDataSource() != null) {
              accessor.setDataSource(
                  (DataSource) instrumentation.cover(accessor.getDataSource(), name));
            }
            return template;
          });
      instrumentation.clients(
          NamedParameterJdbcOperations.class,
          (template, name) -> {
            instrumentation.cover(template.getJdbcOperations(), name);
            return template;
          });
      instrumentation.clients(
          JdbcClient.class,
          (client, name) -> {
            // It has no getter for its template.
            DirectFieldAccessor fields = new DirectFieldAccessor(client);
            if (fields.isReadableProperty("namedParamOps")
                && fields.getPropertyValue("namedParamOps")
                    instanceof NamedParameterJdbcOperations template) {
              instrumentation.cover(template, name);
            }
            return client;
          });
    }
  }
}
