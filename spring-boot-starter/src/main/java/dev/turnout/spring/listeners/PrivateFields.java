package dev.turnout.spring.listeners;

import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;

/** Reads settings for which Spring's containers have no public getter. */
final class PrivateFields {
  private PrivateFields() {}

  /** Null also if this version of Spring has no such field. */
  static @Nullable Object read(Object owner, String name) {
    DirectFieldAccessor fields = new DirectFieldAccessor(owner);
    return fields.isReadableProperty(name) ? fields.getPropertyValue(name) : null;
  }
}
