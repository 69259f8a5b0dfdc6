package dev.turnout.spring.jdbc;

import static java.util.Objects.requireNonNull;

import dev.turnout.spring.support.Instrumentation;
import dev.turnout.spring.support.Proxies;
import dev.turnout.worker.CurrentJob;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.util.ReflectionUtils;

/**
 * Keeps what a live job has not committed out of the application's caches. A retry would otherwise
 * find a row there that was rolled back, and never write it.
 */
public final class JobCaches {
  private record Watched(Cache cache, Object proxy) {}

  private final JobDataSources dataSources;
  private final Map<String, Watched> byName = new ConcurrentHashMap<>();

  private JobCaches(JobDataSources dataSources) {
    this.dataSources = dataSources;
  }

  public static void install(Instrumentation instrumentation, JobDataSources dataSources) {
    instrumentation.beans(
        CacheManager.class,
        (manager, name) -> {
          JobCaches caches = new JobCaches(dataSources);
          return Proxies.around(
              manager,
              call -> {
                Object result = call.proceed();
                return result instanceof Cache cache && !(cache instanceof Proxies.Instrumented)
                    ? caches.watch(cache)
                    : result;
              });
        });
  }

  private Object watch(Cache cache) {
    return byName
        .compute(
            cache.getName(),
            (name, known) ->
                known != null && known.cache().equals(cache)
                    ? known
                    : new Watched(cache, Proxies.around(cache, call -> intercept(cache, call))))
        .proxy();
  }

  private @Nullable Object intercept(Cache cache, MethodInvocation call) throws Throwable {
    CurrentJob job = CurrentJob.get().orElse(null);
    if (job == null || job.isCommitted() || !dataSources.hasJoined()) {
      return call.proceed();
    }
    @Nullable Object[] arguments = call.getArguments();
    switch (call.getMethod().getName()) {
      case "put" -> {
        putLater(job, cache, requireNonNull(arguments[0]), arguments[1]);
        return null;
      }
      case "get" -> {
        if (arguments.length == 2 && arguments[1] instanceof Callable<?> loader) {
          return load(job, cache, requireNonNull(arguments[0]), loader);
        }
      }
      // Its caller needs the answer now.
      case "putIfAbsent" -> job.afterFailure(() -> cache.evict(requireNonNull(arguments[0])));
      // Until the commit, another thread can put the old row back.
      case "evict", "evictIfPresent", "clear", "invalidate" ->
          job.afterCommit(() -> ReflectionUtils.invokeMethod(call.getMethod(), cache, arguments));
      default -> {}
    }
    return call.proceed();
  }

  private static @Nullable Object load(
      CurrentJob job, Cache cache, Object key, Callable<?> loader) {
    Cache.ValueWrapper found = cache.get(key);
    if (found != null) {
      return found.get();
    }
    Object value;
    try {
      value = loader.call();
    } catch (Exception e) {
      throw new Cache.ValueRetrievalException(key, loader, e);
    }
    putLater(job, cache, key, value);
    return value;
  }

  /** The old value goes at once, so that the job does not read it again. */
  private static void putLater(CurrentJob job, Cache cache, Object key, @Nullable Object value) {
    cache.evict(key);
    job.afterCommit(() -> cache.put(key, value));
  }
}
