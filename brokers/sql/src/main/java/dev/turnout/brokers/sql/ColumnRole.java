package dev.turnout.brokers.sql;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a column of a jobs table means, and its name in the frameworks' own tables. */
public enum ColumnRole {
  ID("id", "id"),
  QUEUE("queue", "queue_name"),
  PAYLOAD("payload", "body"),
  DUE("available_at", "available_at"),
  RESERVED("reserved_at", "delivered_at"),
  CREATED("created_at", "created_at"),
  ATTEMPTS("attempts", null),
  HEADERS(null, "headers");

  public final @Nullable String laravel;
  public final @Nullable String symfony;

  ColumnRole(@Nullable String laravel, @Nullable String symfony) {
    this.laravel = laravel;
    this.symfony = symfony;
  }

  /** The name under {@code table:} in the configuration. */
  public String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  public boolean required() {
    return this == ID || this == QUEUE || this == PAYLOAD;
  }
}
