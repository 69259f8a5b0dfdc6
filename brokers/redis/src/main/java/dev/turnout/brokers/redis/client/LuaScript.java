package dev.turnout.brokers.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A Lua script from this package's resources. Redis runs a script as one atomic step. */
public final class LuaScript {
  private static final Map<List<String>, LuaScript> JOINED = new ConcurrentHashMap<>();

  private final byte[] text;

  /** Joins the files, after the helpers in {@code common.lua}. */
  public static LuaScript of(String... names) {
    return JOINED.computeIfAbsent(List.of(names), LuaScript::new);
  }

  private LuaScript(List<String> names) {
    text =
        Stream.concat(Stream.of("common"), names.stream())
            .flatMap(name -> read(name).lines())
            .map(String::strip)
            .filter(line -> !line.startsWith("--"))
            .collect(Collectors.joining("\n"))
            .getBytes(UTF_8);
  }

  private static String read(String name) {
    try (InputStream file = requireNonNull(LuaScript.class.getResourceAsStream(name + ".lua"))) {
      return new String(file.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static int flag(boolean value) {
    return value ? 1 : 0;
  }

  /** Uses EVAL, not EVALSHA: the text is small beside a batch, and a restart cannot lose it. */
  public Request on(List<String> keys) {
    Request request = Request.cmd(Command.EVAL).arg(text).arg(keys.size());
    keys.forEach(request::arg);
    return request;
  }
}
