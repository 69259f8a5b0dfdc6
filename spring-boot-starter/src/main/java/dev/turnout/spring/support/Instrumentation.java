package dev.turnout.spring.support;

import dev.turnout.connections.ConfigException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.util.ReflectionUtils;

/**
 * Changes or replaces beans by their type. It runs before the application's own post-processors.
 */
public final class Instrumentation implements BeanPostProcessor {
  /** Returns the bean, or what takes its place. */
  public interface Rule<T> {
    Object apply(T bean, String name);
  }

  private record Entry<T>(Class<T> type, Rule<T> rule, boolean inFields) {
    Object apply(Object value, String name) {
      return type.isInstance(value) && !(value instanceof Proxies.Instrumented)
          ? rule.apply(type.cast(value), name)
          : value;
    }
  }

  private final Set<String> exempt;
  private final boolean shadow;
  private final ApplicationCode application;
  private final List<Entry<?>> entries = new ArrayList<>();
  private final List<Entry<?>> preparations = new ArrayList<>();
  private final Set<Object> exempted =
      Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));

  public Instrumentation(TurnoutSettings settings, ApplicationCode application) {
    this.exempt = settings.exempt();
    this.shadow = settings.isShadow();
    this.application = application;
  }

  public <T> void beans(Class<T> type, Rule<T> rule) {
    entries.add(new Entry<>(type, rule, false));
  }

  /**
   * Also covers a client that an application's bean made for itself, and keeps in a field. The rule
   * must return a client that it has already covered as it is.
   */
  public <T> void clients(Class<T> type, Rule<T> rule) {
    entries.add(new Entry<>(type, rule, true));
  }

  /** For a bean that acts during its own initialization. */
  public <T> void prepare(Class<T> type, Rule<T> rule) {
    preparations.add(new Entry<>(type, rule, false));
  }

  @Override
  public Object postProcessBeforeInitialization(Object bean, String name) {
    if (exempt.contains(name)) {
      return bean;
    }
    if (shadow) {
      // A @PostConstruct method could otherwise send for real.
      coverFields(bean, name);
    }
    return apply(preparations, bean, name);
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (exempt.contains(name)) {
      exempted.add(bean);
      return bean;
    }
    coverFields(bean, name);
    return apply(entries, bean, name);
  }

  private static Object apply(List<Entry<?>> rules, Object bean, String name) {
    Object result = bean;
    for (Entry<?> entry : rules) {
      result = entry.apply(result, name);
    }
    return result;
  }

  /** Whether it is a bean that {@code turnout.exempt} names. */
  public boolean isExempt(Object bean) {
    return exempted.contains(bean);
  }

  /** Returns the client, or what takes its place. */
  public Object cover(Object client, String name) {
    Object result = client;
    if (!exempted.contains(client)) {
      for (Entry<?> entry : entries) {
        result = entry.inFields() ? entry.apply(result, name) : result;
      }
    }
    return result;
  }

  private void coverFields(Object bean, String name) {
    // Spring's own beans are skipped, since asking for the application's packages creates one.
    if (!bean.getClass().getName().startsWith("org.springframework.")) {
      ReflectionUtils.doWithFields(
          bean.getClass(), field -> coverField(bean, field, name), this::mayHoldClient);
    }
  }

  private boolean mayHoldClient(Field field) {
    return field.getType() != Object.class
        && entries.stream()
            .anyMatch(
                entry ->
                    entry.inFields()
                        && (entry.type().isAssignableFrom(field.getType())
                            || field.getType().isAssignableFrom(entry.type())))
        && application.has(field.getDeclaringClass().getName());
  }

  private void coverField(Object bean, Field field, String name) throws IllegalAccessException {
    ReflectionUtils.makeAccessible(field);
    Object value = field.get(bean);
    Object covered = value == null ? null : cover(value, name);
    if (covered == value) {
      return;
    }
    try {
      field.set(bean, covered);
    } catch (IllegalAccessException | IllegalArgumentException e) {
      // The field is static and final, is a record's or a lambda's, or has a final class.
      String problem =
          "Turnout cannot cover the client in %s.%s. Make that client a bean, or keep it in an instance field of an ordinary class. If it changes nothing, name the bean %s in turnout.exempt."
              .formatted(field.getDeclaringClass().getName(), field.getName(), name);
      if (shadow) {
        throw new ConfigException(problem, e);
      }
      LoggerFactory.getLogger(Instrumentation.class)
          .warn("{} Its calls are not reported.", problem);
    }
  }
}
