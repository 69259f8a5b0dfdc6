package dev.turnout.spring.support;

import java.util.Optional;
import org.springframework.util.ClassUtils;

/** Asks about classes by name, for libraries that an application may not have. */
public final class Classes {
  private Classes() {}

  public static boolean exists(String name) {
    return ClassUtils.isPresent(name, Classes.class.getClassLoader());
  }

  public static Optional<Class<?>> find(String name) {
    return exists(name)
        ? Optional.of(ClassUtils.resolveClassName(name, Classes.class.getClassLoader()))
        : Optional.empty();
  }
}
