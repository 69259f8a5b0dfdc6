package dev.turnout.brokers.redis;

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
final class Script {
  private static final Map<List<String>, Script> JOINED = new ConcurrentHashMap<>();

  private final byte[] text;

  /** Joins the files, after the helpers in {@code common.lua}. */
  static Script of(String... names) {
    return JOINED.computeIfAbsent(List.of(names), Script::new);
  }

  private Script(List<String> names) {
    text =
        Stream.concat(Stream.of("common"), names.stream())
            .flatMap(name -> read(name).lines())
            .map(String::strip)
            .filter(line -> !line.startsWith("--"))
            .collect(Collectors.joining("\n"))
            .getBytes(UTF_8);
  }

  private static String read(String name) {
    try (InputStream file = requireNonNull(Script.class.getResourceAsStream(name + ".lua"))) {
      return new String(file.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static int flag(boolean value) {
    return value ? 1 : 0;
  }

  /** Uses EVAL, not EVALSHA: the text is small beside a batch, and a restart cannot lose it. */
  Request on(List<String> keys) {
    Request request = Request.cmd(Command.EVAL).arg(text).arg(keys.size());
    keys.forEach(request::arg);
    return request;
  }
}
