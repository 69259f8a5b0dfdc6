package dev.turnout.bench.verdicts;

import org.jspecify.annotations.Nullable;

/** Something that an attempt did to the outside world. */
record SimulatedEffect(String type, long cents, @Nullable String idempotencyKey) {
  String json() {
    String key = idempotencyKey == null ? "" : ",\"idempotency_key\":\"" + idempotencyKey + "\"";
    return "{\"type\":\"" + type + "\",\"cents\":" + cents + key + "}";
  }
}
