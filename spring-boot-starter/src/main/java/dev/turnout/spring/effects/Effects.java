package dev.turnout.spring.effects;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.turnout.spring.shadow.ShadowRefusal;
import dev.turnout.spring.support.Proxies;
import dev.turnout.worker.CurrentJob;
import dev.turnout.worker.JobContext;
import dev.turnout.worker.payload.PayloadBinder;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/**
 * Runs a client's call as an effect of the current job. Outside a job, a shadow refuses the call.
 */
public final class Effects {
  /** The methods of a template that do not talk to its server. */
  private static final Pattern LOCAL =
      Pattern.compile(
          "(get|set|is|add|remove|on)[A-Z]\\w*|afterPropertiesSet|afterSingletonsInstantiated|start|stop|doStart|doStop|destroy|toString|flush|metrics|inTransaction|createMimeMessage|testConnection");

  /** How many effects of the attempt are running. A call within one is part of it. */
  private static final class Running {
    final AtomicInteger count = new AtomicInteger();
  }

  private final boolean shadow;

  Effects(boolean shadow) {
    this.shadow = shadow;
  }

  /** The context for a handler. A client's call inside its {@code effect} is not reported twice. */
  public static JobContext noticingEffects(JobContext context) {
    AtomicInteger running = running(CurrentJob.get().orElseThrow());
    return Proxies.of(
        JobContext.class,
        context,
        (proxy, method, arguments) -> {
          int effect = method.getName().toLowerCase(Locale.ROOT).endsWith("effect") ? 1 : 0;
          running.addAndGet(effect);
          try {
            return Proxies.call(context, method, arguments);
          } finally {
            running.addAndGet(-effect);
          }
        });
  }

  /** The job that should report a call made now. */
  static Optional<JobContext> reportingJob() {
    return CurrentJob.get().filter(job -> running(job).get() == 0).map(CurrentJob::context);
  }

  private static AtomicInteger running(CurrentJob job) {
    return job.state(Running.class, Running::new).count;
  }

  /**
   * @param fields of each effect that the call has; asked for only in a job
   * @return null in a shadow, which does not make the call
   */
  @Nullable Object perform(
      String type, Callable<List<Map<String, Object>>> fields, MethodInvocation call)
      throws Throwable {
    JobContext job = reportingJob().orElse(null);
    if (job == null) {
      return unrecorded(call);
    }
    List<Map<String, Object>> all = fields.call();
    if (shadow) {
      for (Map<String, Object> each : all) {
        job.effect(type, each, () -> {});
      }
      return null;
    }
    AtomicReference<@Nullable Object> result = new AtomicReference<>();
    JobContext.Action action = () -> result.set(proceed(call));
    for (Map<String, Object> each : all) {
      JobContext.Action inner = action;
      action = () -> noticingEffects(job).effect(type, each, inner);
    }
    action.run();
    return result.get();
  }

  private static @Nullable Object proceed(MethodInvocation call) throws Exception {
    try {
      return call.proceed();
    } catch (Throwable e) {
      ReflectionUtils.rethrowException(e);
      return null;
    }
  }

  /** For any other method of a template, such as one that receives or waits for a reply. */
  @Nullable Object unrecorded(MethodInvocation call) throws Throwable {
    Method method = call.getMethod();
    if (shadow && !LOCAL.matcher(method.getName()).matches()) {
      throw new ShadowRefusal(
          "call " + method.getDeclaringClass().getSimpleName() + "." + method.getName());
    }
    return call.proceed();
  }

  boolean isShadow() {
    return shadow;
  }

  /** The fields of a {@code message} effect. Empty ones are left out, as the hooks do. */
  static List<Map<String, Object>> message(
      @Nullable Object destination, @Nullable Object key, @Nullable Object body) {
    Map<String, Object> fields = new HashMap<>();
    put(fields, "destination", destination == null ? null : destination.toString());
    put(fields, "key", key instanceof byte[] bytes ? new String(bytes, UTF_8) : key);
    put(fields, "body", readable(body instanceof byte[] bytes ? new String(bytes, UTF_8) : body));
    return List.of(fields);
  }

  static void put(Map<String, Object> fields, String name, @Nullable Object value) {
    if (value != null && !"".equals(value)) {
      fields.put(name, value);
    }
  }

  /** JSON is then compared field by field. */
  private static @Nullable Object readable(@Nullable Object body) {
    try {
      return body instanceof String text && text.matches("(?s)\\s*[{\\[].*")
          ? PayloadBinder.JSON.readTree(text)
          : body;
    } catch (JsonProcessingException e) {
      return body;
    }
  }
}
