package dev.turnout.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.MurmurHash3;

/** A test message. Its number is unique within a test and rises in the order of publishing. */
public record TestMessage(int number, String key) {
  private static final Pattern NUMBER = Pattern.compile("\"id\":\"m-(\\d+)\"");

  /** Spreads numbers over 500 keys, so that each key has many messages. */
  public static TestMessage numbered(int number) {
    return new TestMessage(number, Integer.toString(1000 + number % 500));
  }

  /** The number in a body, or -1. */
  public static int numberIn(String body) {
    Matcher found = NUMBER.matcher(body);
    return found.find() ? Integer.parseInt(found.group(1)) : -1;
  }

  public String id() {
    return "m-" + number;
  }

  /** Spaced and escaped so that any re-encoding shows. */
  public String body() {
    return "{\"id\":\"%s\", \"type\":\"order.paid\",  \"order_id\":%s,\"note\":\"Zoë \\u00eb\\/\",\"total\":1.50}"
        .formatted(id(), key);
  }

  /** By another library than the router's. */
  public int bucket(String salt) {
    return Integer.remainderUnsigned(
        MurmurHash3.hash32x86((salt + ":" + key).getBytes(UTF_8)), 10_000);
  }
}
