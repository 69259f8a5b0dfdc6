package dev.turnout.messages;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class PlainPhpHookTest {
  @Test
  void aFailedAttemptReportsOnlyWhatOutlastsItsRollback() throws IOException {
    Path folder = Scratch.folder("hook");
    // Symfony's Dotenv sets the variable in this way, and not for getenv().
    String script =
        """
        require $argv[1];
        use App\\Turnout\\Attempt;
        $_SERVER['TURNOUT_VERSION'] = $_ENV['TURNOUT_VERSION'] = 'v2';
        foreach (['retry', 'success'] as $outcome) {
            $attempt = new Attempt($argv[2], 'q', ['message_id' => 'm']);
            Attempt::row('invoices', ['id' => 7]);
            Attempt::transactionalEffect('job');
            Attempt::effect('charge', ['idempotency_key' => 'k']);
            $attempt->end($outcome);
        }
        """;
    String hook = Scratch.checkout().resolve("integrations/php/Attempt.php").toString();
    Command.run("php", "-r", script, hook, folder.toString()).assertExit(0);

    List<JsonNode> lines =
        new ObjectMapper()
            .readerFor(JsonNode.class)
            .<JsonNode>readValues(folder.resolve("q").toFile().listFiles()[0])
            .readAll();
    String charge = "{'type':'charge','idempotency_key':'k'}";
    assertThat(Outcomes.field(lines, "effects"))
        .containsExactly("[" + charge + "]", "[{'type':'job'}," + charge + "]");
    assertThat(Outcomes.field(lines, "rows")).containsExactly("", "{'invoices':[{'id':7}]}");
    assertThat(Outcomes.field(lines, "version")).containsOnly("'v2'");
  }

  @Test
  void writesTheEffectsOfTheRunningAttemptEvenWhenJsonCannotHoldOne() throws IOException {
    Path folder = Scratch.folder("hook");
    String script =
        """
        require $argv[1];
        use App\\Turnout\\Attempt;
        Attempt::effect('too early');
        $attempt = new Attempt($argv[2], 'q', ['message_id' => 'm']);
        Attempt::effect('email', ['to' => 'zoë@example.com']);
        Attempt::effect('webhook', ['rate' => INF]);
        $attempt->end('success');
        """;
    String hook = Scratch.checkout().resolve("integrations/php/Attempt.php").toString();
    Command.run("php", "-r", script, hook, folder.toString()).assertExit(0);

    JsonNode line = new ObjectMapper().readTree(folder.resolve("q").toFile().listFiles()[0]);
    assertThat(line.get("outcome").asText()).isEqualTo("success");
    assertThat(line.get("effects").toString())
        .isEqualTo(
            "[{\"type\":\"email\",\"to\":\"zoë@example.com\"},{\"type\":\"webhook\",\"rate\":0}]");
  }
}
