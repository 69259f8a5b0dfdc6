package dev.turnout.spring.support;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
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
  private final ApplicationCode application;
  private final List<Entry<?>> entries = new ArrayList<>();
  private final Set<Object> exempted =
      Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));

  public Instrumentation(Set<String> exempt, ApplicationCode application) {
    this.exempt = exempt;
    this.application = application;
  }

  public <T> void beans(Class<T> type, Rule<T> rule) {
    entries.add(new Entry<>(type, rule, false));
  }

  /** Also covers a client that an application's bean made for itself, and keeps in a field. */
  public <T> void clients(Class<T> type, Rule<T> rule) {
    entries.add(new Entry<>(type, rule, true));
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (exempt.contains(name)) {
      exempted.add(bean);
      return bean;
    }
    // Spring's own beans are skipped, since asking for the application's packages creates one.
    if (!bean.getClass().getName().startsWith("org.springframework.")
        && !bean.getClass().isRecord()) {
      ReflectionUtils.doWithFields(
          bean.getClass(), field -> instrument(bean, field, name), this::mayHoldClient);
    }
    Object result = bean;
    for (Entry<?> entry : entries) {
      result = entry.apply(result, name);
    }
    return result;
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

  private void instrument(Object bean, Field field, String name) throws IllegalAccessException {
    ReflectionUtils.makeAccessible(field);
    Object value = field.get(bean);
    if (value == null || exempted.contains(value)) {
      return;
    }
    Object result = value;
    for (Entry<?> entry : entries) {
      result = entry.inFields() ? entry.apply(result, name) : result;
    }
    boolean constant =
        Modifier.isStatic(field.getModifiers()) && Modifier.isFinal(field.getModifiers());
    if (result != value && !constant && field.getType().isInstance(result)) {
      field.set(bean, result);
    }
  }
}
