package dev.turnout.testkit.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A schema registry on loopback that gives the replies which Confluent's REST API documents. */
public final class MockRegistry implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String PROTO_TEXT = "syntax = \"proto3\";";

  /** A subject's first version, under the name by which another schema refers to it. */
  public record Reference(String name, String subject) {}

  /** How the registry behaves. */
  public enum State {
    UP,
    FAILING,
    SILENT,
    READ_ONLY,
    /** Serves reads, and answers 500 to writes. */
    LEADERLESS,
    /** Serves reads, and answers 429 to writes. */
    THROTTLED,
    /** A replica that has no ids yet, and passes writes on without seeing their effect. */
    BEHIND,
    /** Gives a schema by its id, but forbids asking for its subjects. */
    HIDING_USES,
    WITHOUT_ALIASES,
    WITHOUT_DESCRIPTORS
  }

  private record Reply(int status, Object body) {}

  public final AtomicInteger requests = new AtomicInteger();

  /** The subjects in which requests have registered a schema, directly or through an alias. */
  public final List<String> registeredUnder = new CopyOnWriteArrayList<>();

  private final HttpServer server;
  private final String base = "/" + UUID.randomUUID();
  private final List<ObjectNode> schemas = new ArrayList<>();
  private final Map<String, List<Integer>> subjects = new TreeMap<>();
  private final Map<String, String> aliases = new HashMap<>();
  private volatile State state = State.UP;

  public MockRegistry() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext(base, this::handle);
    server.start();
  }

  public static byte[] frame(int id, byte[] data) {
    return ByteBuffer.allocate(5 + data.length).put((byte) 0).putInt(id).put(data).array();
  }

  public static UUID guid(int id) {
    return new UUID(7, id);
  }

  /** With the login that it requires. */
  public String url() {
    return "http://shop:s3cret@127.0.0.1:" + server.getAddress().getPort() + base;
  }

  public void become(State next) {
    state = next;
  }

  /** Returns the id. A Protobuf schema is given as its descriptor, in base64. */
  public synchronized int register(String subject, String type, String text, Reference... uses) {
    ObjectNode schema = JSON.createObjectNode().put("schema", text);
    if (!type.equals("AVRO")) {
      schema.put("schemaType", type);
    }
    for (Reference use : uses) {
      schema.withArray("references").add(JSON.<ObjectNode>valueToTree(use).put("version", 1));
    }
    schemas.add(schema);
    subjects.computeIfAbsent(subject, name -> new ArrayList<>()).add(schemas.size());
    return schemas.size();
  }

  /** The ids that a consumer finds under the subject. */
  public synchronized List<Integer> idsOf(String subject) {
    return List.copyOf(subjects.getOrDefault(aliases.getOrDefault(subject, subject), List.of()));
  }

  public synchronized void alias(String subject, String other) {
    aliases.put(subject, other);
  }

  private List<Integer> shownIds(String subject) {
    return state == State.BEHIND ? subjects.getOrDefault(subject, List.of()) : idsOf(subject);
  }

  private void handle(HttpExchange exchange) throws IOException {
    requests.incrementAndGet();
    if (state == State.SILENT) {
      return;
    }
    try (exchange) {
      String login = "Basic " + Base64.getEncoder().encodeToString("shop:s3cret".getBytes(UTF_8));
      Reply reply =
          login.equals(exchange.getRequestHeaders().getFirst("Authorization"))
              ? answer(
                  exchange.getRequestMethod(),
                  Stream.of(exchange.getRequestURI().getRawPath().split("/"))
                      .skip(2)
                      .map(segment -> URLDecoder.decode(segment, UTF_8))
                      .toArray(String[]::new),
                  String.valueOf(exchange.getRequestURI().getQuery()).contains("format=serialized"),
                  JSON.readTree(exchange.getRequestBody()))
              : error(401, 401);
      byte[] body = JSON.writeValueAsBytes(reply.body());
      // On a kept connection, each reply would wait 40 ms for the acknowledgement of its headers.
      exchange.getResponseHeaders().add("Connection", "close");
      exchange.sendResponseHeaders(reply.status(), body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private synchronized Reply answer(
      String method, String[] path, boolean serialized, JsonNode body) {
    if (state == State.FAILING) {
      return error(500, 50001);
    }
    boolean writes = method.equals("PUT") || (method.equals("POST") && path.length == 3);
    if (writes && state == State.READ_ONLY) {
      return error(403, 40301);
    }
    if (writes && (state == State.LEADERLESS || state == State.THROTTLED)) {
      return state == State.LEADERLESS ? error(500, 50004) : error(429, 429);
    }
    if (path[0].equals("schemas")) {
      if (path.length > 3 && state == State.HIDING_USES) {
        return error(403, 40301);
      }
      long id =
          path[1].equals("ids")
              ? Long.parseLong(path[2])
              : UUID.fromString(path[2]).getLeastSignificantBits();
      return id > schemas.size() || state == State.BEHIND
          ? error(404, 40403)
          : new Reply(200, path.length > 3 ? usesOf((int) id) : shown((int) id, serialized));
    }
    if (path[0].equals("config")) {
      if (!writes) {
        String alias = state == State.BEHIND ? null : aliases.get(path[1]);
        return alias == null ? error(404, 40408) : new Reply(200, Map.of("alias", alias));
      }
      if (body.has("alias")) {
        if (state == State.WITHOUT_ALIASES) {
          return error(422, 42203);
        }
        aliases.put(path[1], body.get("alias").asText());
      }
      return new Reply(200, body);
    }
    if (path.length == 1) {
      return new Reply(200, subjects.keySet());
    }
    return method.equals("POST") ? post(path[1], writes, body) : versions(path, serialized);
  }

  private List<ObjectNode> usesOf(int id) {
    return subjects.entrySet().stream()
        .filter(subject -> subject.getValue().contains(id))
        .map(
            subject ->
                JSON.createObjectNode()
                    .put("subject", subject.getKey())
                    .put("version", subject.getValue().indexOf(id) + 1))
        .toList();
  }

  private Reply post(String subject, boolean registers, JsonNode schema) {
    int id =
        IntStream.rangeClosed(1, schemas.size())
            .filter(known -> shown(known, false).equals(schema))
            .findFirst()
            .orElseThrow();
    List<Integer> ids = shownIds(subject);
    if (registers) {
      registeredUnder.add(aliases.getOrDefault(subject, subject));
    }
    if (!ids.contains(id)) {
      if (!registers) {
        return error(404, ids.isEmpty() ? 40401 : 40403);
      }
      subjects
          .computeIfAbsent(aliases.getOrDefault(subject, subject), name -> new ArrayList<>())
          .add(id);
    }
    return new Reply(200, Map.of("id", id));
  }

  private Reply versions(String[] path, boolean serialized) {
    List<Integer> ids = shownIds(path[1]);
    if (ids.isEmpty()) {
      return error(404, 40401);
    }
    if (path.length == 3) {
      return new Reply(200, IntStream.rangeClosed(1, ids.size()).toArray());
    }
    int version = path[3].equals("latest") ? ids.size() : Integer.parseInt(path[3]);
    int id = ids.get(version - 1);
    return new Reply(
        200, shown(id, serialized).put("subject", path[1]).put("version", version).put("id", id));
  }

  private ObjectNode shown(int id, boolean serialized) {
    ObjectNode schema = schemas.get(id - 1).deepCopy();
    boolean asText =
        schema.path("schemaType").asText().equals("PROTOBUF")
            && (!serialized || state == State.WITHOUT_DESCRIPTORS);
    return asText ? schema.put("schema", PROTO_TEXT + " // " + id) : schema;
  }

  private static Reply error(int status, int code) {
    return new Reply(status, Map.of("error_code", code, "message", "Error " + code));
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
