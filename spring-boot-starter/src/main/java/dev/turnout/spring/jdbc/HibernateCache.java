package dev.turnout.spring.jdbc;

import dev.turnout.spring.support.Instrumentation;
import dev.turnout.worker.CurrentJob;
import jakarta.persistence.CacheRetrieveMode;
import jakarta.persistence.CacheStoreMode;
import jakarta.persistence.EntityManager;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.hibernate.Cache;
import org.hibernate.Session;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.orm.jpa.AbstractEntityManagerFactoryBean;

/**
 * Keeps a job's rows out of Hibernate's second-level and query caches. Hibernate takes a
 * savepoint's release for a commit, so it would cache rows that may yet be undone, and would let
 * other threads cache the old ones again before the job commits.
 */
public final class HibernateCache {
  private final Set<SessionFactoryImplementor> factories = ConcurrentHashMap.newKeySet();

  private HibernateCache() {}

  @SuppressWarnings("unchecked") // The field has its setter's type.
  public static void install(Instrumentation instrumentation, JobDataSources dataSources) {
    instrumentation.prepare(
        AbstractEntityManagerFactoryBean.class,
        (factory, name) -> {
          var own =
              (Consumer<EntityManager>)
                  new DirectFieldAccessor(factory).getPropertyValue("entityManagerInitializer");
          factory.setEntityManagerInitializer(
              entities -> {
                if (own != null) {
                  own.accept(entities);
                }
                CurrentJob job = CurrentJob.get().orElse(null);
                if (job != null
                    && !job.isCommitted()
                    && dataSources.hasJoined()
                    && entities instanceof Session session) {
                  job.state(HibernateCache.class, HibernateCache::new).bypass(session, job);
                }
              });
          return factory;
        });
  }

  private void bypass(Session session, CurrentJob job) {
    SessionFactoryImplementor factory =
        session.getSessionFactory().unwrap(SessionFactoryImplementor.class);
    if (!factory.getSessionFactoryOptions().isSecondLevelCacheEnabled()
        && !factory.getSessionFactoryOptions().isQueryCacheEnabled()) {
      return;
    }
    session.setProperty("jakarta.persistence.cache.retrieveMode", CacheRetrieveMode.BYPASS);
    session.setProperty("jakarta.persistence.cache.storeMode", CacheStoreMode.BYPASS);
    if (factories.add(factory)) {
      Set<String> writes = job.state(Commits.class, Commits::new).keepStatements();
      job.afterCommit(() -> evict(factory, writes));
      // A query's own hint can override the session's modes.
      job.afterFailure(() -> evict(factory, writes));
    }
  }

  private static void evict(SessionFactoryImplementor factory, Set<String> writes) {
    if (writes.isEmpty()) {
      return;
    }
    Cache cache = factory.getCache();
    factory
        .getMappingMetamodel()
        .forEachEntityDescriptor(
            entity -> {
              if (touch(writes, entity.getSynchronizedQuerySpaces())) {
                cache.evictEntityData(entity.getEntityName());
                cache.evictNaturalIdData(entity.getEntityName());
              }
            });
    factory
        .getMappingMetamodel()
        .forEachCollectionDescriptor(
            collection -> {
              if (touch(writes, collection.getCollectionSpaces())) {
                cache.evictCollectionData(collection.getRole());
              }
            });
    cache.evictQueryRegions();
  }

  /** Hibernate's statements spell a table as its mapping does. */
  private static boolean touch(Set<String> writes, String[] tables) {
    return Arrays.stream(tables)
        .anyMatch(table -> writes.stream().anyMatch(sql -> sql.contains(table)));
  }
}
