package dev.turnout.spring.jdbc;

import static java.util.Objects.requireNonNull;

import dev.turnout.connections.ConfigException;
import dev.turnout.spring.support.Proxies;
import dev.turnout.worker.CurrentJob;
import dev.turnout.worker.JobContext;
import dev.turnout.worker.PermanentFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.NamedBeanHolder;

/**
 * Decides what the application's data sources hand out. In a job, the primary one gives the job's
 * own connection. Every other connection of a shadow can only read.
 */
public final class JobDataSources {
  private final boolean shadow;
  private volatile @Nullable NamedBeanHolder<DataSource> joined;
  private volatile boolean autoCommit = true;

  public JobDataSources(boolean shadow) {
    this.shadow = shadow;
  }

  public Object wrap(DataSource source, String name) {
    return Proxies.around(
        source,
        call ->
            switch (call.getMethod().getName()) {
              case "getConnection" -> connect(name, call);
              case "isWrapperFor" ->
                  call.getArguments()[0] == Proxies.Instrumented.class ? true : call.proceed();
              default -> call.proceed();
            });
  }

  /** For one that may be no bean. It is left alone if it leads to one that is already wrapped. */
  public Object wrapIfBare(DataSource source, String owner) {
    try {
      return source.isWrapperFor(Proxies.Instrumented.class) ? source : wrap(source, owner);
    } catch (SQLException | IllegalStateException e) {
      // A routing one throws if it has no target for this thread.
      return wrap(source, owner);
    }
  }

  /** The context for a handler, whose own writes then belong to the transaction that is open. */
  public static JobContext noticingWrites(JobContext context) {
    Commits commits = CurrentJob.get().orElseThrow().state(Commits.class, Commits::new);
    return Proxies.of(
        JobContext.class,
        context,
        (proxy, method, arguments) -> {
          if (method.getName().equals("connection")) {
            return noticingWrites(context.connection(), commits);
          } else if (method.getName().matches("insert|update")) {
            commits.beforeDirectWrite();
          }
          return Proxies.call(context, method, arguments);
        });
  }

  private static Connection noticingWrites(Connection connection, Commits commits) {
    return Proxies.of(
        Connection.class,
        connection,
        (proxy, method, arguments) -> {
          if (method.getName().matches("prepare\\w+|createStatement")) {
            commits.beforeDirectWrite();
          }
          return Proxies.call(connection, method, arguments);
        });
  }

  private @Nullable Object connect(String name, MethodInvocation pool) throws Throwable {
    NamedBeanHolder<DataSource> primary = joined;
    CurrentJob job =
        CurrentJob.get()
            .filter(
                current ->
                    primary != null && name.equals(primary.getBeanName()) && !current.isCommitted())
            .orElse(null);
    boolean reservesIds = job != null && reservesIds();
    if (job != null && (shadow || !reservesIds)) {
      Commits commits = reservesIds ? new Commits() : job.state(Commits.class, Commits::new);
      return new SavepointConnection(job.context().connection(), commits, autoCommit).proxy();
    }
    Connection pooled = (Connection) requireNonNull(pool.proceed());
    return shadow ? ReadOnlyConnection.of(pooled, name) : pooled;
  }

  /**
   * Whether Hibernate is taking a block of ids from a table. It goes on using them if the job rolls
   * back, so that has to commit by itself.
   */
  private static boolean reservesIds() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .limit(30)
                    .anyMatch(frame -> frame.getClassName().endsWith(".JdbcIsolationDelegate")));
  }

  boolean hasJoined() {
    return joined != null;
  }

  /** Whether that is the data source that hands out the job's connection. */
  boolean isJoined(@Nullable Object source) {
    NamedBeanHolder<DataSource> primary = joined;
    return primary != null && primary.getBeanInstance().equals(source);
  }

  /**
   * Makes the primary data source join each job's transaction.
   *
   * @param setting {@code turnout.database}
   * @return the URL of the jobs' database; empty if they have none
   */
  public Optional<String> join(ConfigurableListableBeanFactory beans, Optional<String> setting) {
    if (setting.equals(Optional.of("none"))) {
      return Optional.empty();
    }
    if (beans.getBeanNamesForType(DataSource.class).length == 0) {
      return setting;
    }
    NamedBeanHolder<DataSource> primary;
    try {
      primary = beans.resolveNamedBean(DataSource.class);
    } catch (NoUniqueBeanDefinitionException e) {
      throw new ConfigException("Mark the DataSource that jobs write to as @Primary.", e);
    }
    PoolSettings pool = new PoolSettings(primary.getBeanInstance());
    String url = PoolSettings.withUsualStringType(setting.orElseGet(pool::url));
    autoCommit = pool.autoCommit();
    joined = primary;
    return Optional.of(url);
  }

  /** Call when a handler has returned. It fails a job that would silently lose committed writes. */
  public static void requireCommitsKept() {
    if (CurrentJob.get().orElseThrow().state(Commits.class, Commits::new).wereUndone()) {
      throw new PermanentFailure(
          "A transaction rolled back after one inside it (REQUIRES_NEW) had committed, which in a job undoes both. Run the inner one before or after the outer one's writes.");
    }
  }
}
