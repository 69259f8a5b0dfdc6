package dev.turnout.brokers.redis.inspection;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.redis.client.LuaScript;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.brokers.redis.client.RedisErrors;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Keeps the latch in a string key. */
public record RedisLatch(RedisConnection connection, String key) implements LatchSlot {
  private static final LuaScript PERMISSIONS = LuaScript.of("permissions");

  @Override
  public @Nullable String read() {
    // MGET, because GET can answer nil, which the connection does not accept.
    return Objects.toString(call(Request.cmd(Command.MGET, key)).get(0), null);
  }

  @Override
  public void write(String text) {
    call(Request.cmd(Command.SET, key, text));
  }

  @Override
  public void check() {
    if (call(PERMISSIONS.on(List.of(key)).arg("string")).size() > 0) {
      throw denied();
    }
  }

  private Response call(Request request) {
    try {
      return connection.call(request);
    } catch (BrokerException e) {
      throw RedisErrors.code(e).equals("NOPERM") ? denied() : e;
    }
  }

  private BrokerException denied() {
    return BrokerException.denied(
        "The Redis user may not use the key %s; grant it ~%s +mget +set.".formatted(key, key),
        null);
  }
}
