package dev.turnout.brokers.redis.routing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CeleryShadowCopyTest {
  private static final String OWN =
      "{\"delivery_tag\":\"NEW\",\"delivery_info\":{\"exchange\":\"\",\"routing_key\":\"s\"}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"properties":{}}                                       | {"properties":OWN}}
          {"é":1.10, "properties": { "reply_to": "r" } ,"z":NaN}  | {"é":1.10, "properties": OWN} ,"z":NaN}
          {"properties":{"a":"é, " , "reply_to":[1],"n":0,"b":{}}} | {"properties":OWN,"a":"é, ","n":0,"b":{}}}
          {"properties":{"reply\\u005fto":"r","delivery_tag":1}}  | {"properties":OWN}}
          {"h":{"properties":{"reply_to":1}},"properties":7}      | {"h":{"properties":{"reply_to":1}},"properties":7}
          {"properties":{"reply_to":                              | {"properties":{"reply_to":
          [1]                                                     | [1]
          """)
  void changesOnlyTheWaysBack(String task, String expected) {
    String copy = new String(CeleryShadowCopy.of(task.getBytes(UTF_8), "s"), UTF_8);

    assertThat(copy.replaceFirst("[0-9a-f-]{36}", "NEW")).isEqualTo(expected.replace("OWN", OWN));
  }

  @Test
  void cutsThemFromAWideOrDeepTaskInLittleMemory() {
    String headers = "[".repeat(2000) + "{},".repeat(1 << 20) + "9".repeat(2000) + "]".repeat(2000);
    byte[] task =
        ("{\"headers\":" + headers + ",\"properties\":{\"reply_to\":\"r\"}}").getBytes(UTF_8);
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    CeleryShadowCopy.of("{\"properties\":{}}".getBytes(UTF_8), "s");

    long before = threads.getCurrentThreadAllocatedBytes();
    byte[] copy = CeleryShadowCopy.of(task, "s");

    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(3L * task.length);
    assertThat(new String(copy, UTF_8).substring(headers.length())).doesNotContain("reply_to");
  }
}
