package dev.turnout.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.testkit.Command;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Commands that need no running router, called in this JVM. */
class CommandsTest {
  private static final String CONFIG =
      """
      routes:
        orders:
          broker: sqlite:jobs.db
          table: jobs
          source: orders
          legacy: orders.legacy
          candidate: orders.candidate
          key: order_id
          share: 10   # agreed with finance
          mirror: 100
      """;

  @TempDir Path folder;

  @BeforeEach
  void configure() throws IOException {
    Files.writeString(folder.resolve("turnout.yaml"), CONFIG);
  }

  @Test
  void explainsAKey() {
    JsonNode answer = turnout("explain", "orders", "--key", "1001", "--json").assertExit(0).json();
    assertThat(answer.path("bucket").asInt()).isEqualTo(634);
    assertThat(answer.path("side").asText()).isEqualTo("candidate");
    assertThat(answer.path("mirrored").asBoolean()).isFalse();
    assertThat(answer.get("job_type").isNull()).isTrue();
  }

  @Test
  void explainsThatTheCandidateIsMirroredAtShareHundred() throws IOException {
    Files.writeString(folder.resolve("turnout.yaml"), CONFIG.replace("share: 10 ", "share: 100"));
    assertThat(turnout("explain", "orders", "--key", "1001").out())
        .startsWith("candidate, and a copy to the shadow")
        .contains("only while the share in force is 100");
  }

  @Test
  void explainsABodyWithItsProperties() throws IOException {
    Path body = Files.writeString(folder.resolve("body"), "{\"order_id\": 9007199254740993}");
    JsonNode answer =
        turnout(
                "explain",
                "orders",
                "--body",
                body.toString(),
                "--property",
                "message_id=m-1",
                "--property",
                "type=order.paid",
                "--json")
            .json();
    assertThat(answer.path("key").asText()).isEqualTo("9007199254740993");
    assertThat(answer.path("bucket").asInt()).isEqualTo(3481);
    assertThat(answer.path("message_id").asText()).isEqualTo("m-1");
    assertThat(answer.path("job_type").asText()).isEqualTo("order.paid");
    assertThat(answer.path("side").asText()).isEqualTo("legacy");
    assertThat(answer.path("mirrored").asBoolean()).isTrue();
  }

  @Test
  void explainsThatAnUnreadableBodyStaysOnLegacy() throws IOException {
    Path body = Files.write(folder.resolve("body"), new byte[] {(byte) 0xff, 0});
    JsonNode answer =
        turnout("explain", "orders", "--body", body.toString(), "--json").assertExit(0).json();
    assertThat(answer.path("side").asText()).isEqualTo("legacy");
    assertThat(answer.path("reason").asText()).isEqualTo("unreadable");
    assertThat(answer.get("bucket").isNull()).isTrue();
  }

  @Test
  void explainsAHeaderKeyAndTheJobsList() throws IOException {
    Files.writeString(
        folder.resolve("turnout.yaml"),
        CONFIG.replace("key: order_id", "key: header:tenant\n    jobs: [pay]"));
    String body = Files.writeString(folder.resolve("body"), "{\"type\":\"pay\"}").toString();
    assertThat(turnout("explain", "orders", "--body", body, "--header", "tenant=1001").out())
        .startsWith("candidate");
    assertThat(turnout("explain", "orders", "--key", "1001").out()).startsWith("candidate");
    assertThat(turnout("explain", "orders", "--key", "1001", "--type", "ship").out())
        .startsWith("legacy: its job type is not in `jobs`");
  }

  @Test
  void keepsEscapeSequencesInAKeyFromTheTerminal() {
    assertThat(turnout("explain", "orders", "--key", "a\u001b[2Jb").out()).contains("a?[2Jb");
  }

  @Test
  void shareEditsOneValueAndKeepsComments() {
    turnout("share", "orders", "12.5%").assertExit(0);
    assertThat(folder.resolve("turnout.yaml"))
        .hasContent(CONFIG.replace("share: 10", "share: 12.5"));
    JsonNode status = turnout("status", "--json").assertExit(0).json().at("/routes/orders");
    assertThat(status.path("share").asText()).isEqualTo("12.5");
    assertThat(status.path("latched").isBoolean()).isTrue();
    assertThat(status.path("routers")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          share orders 101          | use 0 to 100
          share orders 0.001        | steps of 0.01
          mirror ordrs 5            | orders
          explain orders            | --key
          explain nope --key 1      | it has orders
          explain orders --body /   | Cannot read
          stauts                    | status
          """)
  void wrongUsageExitsTwoWithTheFix(String line, String fix) {
    Command result = turnout(line.split(" ")).assertExit(2);
    assertThat(result.err()).contains(fix).doesNotContain("Exception");
    assertThat(result.out()).isEmpty();
    assertThat(folder.resolve("turnout.yaml")).hasContent(CONFIG);
  }

  @Test
  void shareSaysWhenTheFileWouldNotBeApplied() throws IOException {
    Files.writeString(folder.resolve("turnout.yaml"), CONFIG.replace("mirror:", "miror:"));
    assertThat(turnout("share", "orders", "80").assertExit(0).err())
        .contains("only a lower share", "miror");
  }

  @Test
  void wrongConfigurationNamesTheLineAndTheFix() throws IOException {
    Files.writeString(folder.resolve("turnout.yaml"), CONFIG.replace("mirror:", "miror:"));
    assertThat(turnout("check").assertExit(2).err())
        .contains("10", "miror", "mirror")
        .hasLineCount(1);
  }

  @Test
  void statusSaysUnknownRatherThanZeroWhenTheStoreIsUnreadable() throws IOException {
    Files.writeString(folder.resolve("turnout.db"), "this is not a database ".repeat(100));
    JsonNode route = turnout("status", "--json").assertExit(4).json().at("/routes/orders");
    assertThat(route.get("routed").isNull()).isTrue();
    assertThat(route.path("share").asInt()).isEqualTo(10);
  }

  private Command turnout(String... arguments) {
    return InProcess.turnout(folder, arguments);
  }
}
