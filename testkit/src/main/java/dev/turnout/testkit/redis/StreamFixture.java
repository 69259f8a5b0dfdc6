package dev.turnout.testkit.redis;

import static java.util.Objects.requireNonNull;

import dev.turnout.testkit.EnvelopeClient;
import io.vertx.redis.client.Response;
import java.util.List;
import java.util.stream.Stream;

/** Queues that are Symfony's streams, with each body in the field {@code message}. */
public final class StreamFixture extends RedisFixture {
  private static final String GROUP = "symfony";

  public StreamFixture(RedisSetup setup) {
    super(setup, "symfony", "");
  }

  @Override
  public void create(String queue) {
    redis().call("XGROUP", "CREATE", key(queue), GROUP, 0, "MKSTREAM");
  }

  @Override
  public void add(String queue, List<String> bodies) {
    addEntries(queue, bodies.stream().map(body -> List.of("message", body)).toList());
  }

  /** Each entry is its fields' names and values in turn. */
  public void addEntries(String queue, List<List<String>> entries) {
    redis()
        .pipeline(
            entries.stream()
                .map(
                    fields -> arguments(key(queue), Stream.concat(Stream.of("*"), fields.stream())))
                .map(arguments -> RedisServer.request("XADD", arguments))
                .toList());
  }

  @Override
  public EnvelopeClient envelopes() {
    return new StreamEnvelopes(this);
  }

  @Override
  public List<String> take(String queue) {
    return takeEntries(queue).stream().map(fields -> fields.get(1)).toList();
  }

  public List<List<String>> takeEntries(String queue) {
    if (isOut(queue)) {
      return List.of();
    }
    Response entries =
        requireNonNull(redis().call("XRANGE", key(queue), "-", "+", "COUNT", 10_000));
    if (entries.size() > 0) {
      redis().call("XDEL", arguments(key(queue), entries.stream().map(entry -> entry.get(0))));
    }
    return entries.stream()
        .map(entry -> entry.get(1).stream().map(Response::toString).toList())
        .toList();
  }

  @Override
  public boolean isDrained(String source) {
    Response group = requireNonNull(redis().call("XINFO", "GROUPS", key(source))).get(0);
    List<String> fields = group.stream().map(String::valueOf).toList();
    String last = fields.get(fields.indexOf("last-delivered-id") + 1);
    return fields.get(fields.indexOf("pending") + 1).equals("0")
        && redis().texts("XRANGE", key(source), "(" + last, "+", "COUNT", 1).isEmpty();
  }
}
