package dev.turnout.app.cli.deadletters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.turnout.app.CommandFailure;
import dev.turnout.app.cli.Terminal;
import dev.turnout.messages.Message;
import dev.turnout.messages.Side;
import dev.turnout.rollout.deadletters.DeadLetterScan;
import dev.turnout.rollout.deadletters.DeadLetterScan.Purpose;
import dev.turnout.rollout.deadletters.RouteDeadLetter;
import java.io.PrintWriter;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "show",
    description =
        "Shows a dead letter or parked message whole: payload, headers, reason and attempts.",
    footer = {"%nExample:", "  turnout dlq show orders 1042"})
final class DlqShowCommand extends DlqSubcommand {
  /**
   * @param payload null when it is not UTF-8
   */
  private record Whole(
      @JsonUnwrapped RouteDeadLetter.Summary summary,
      Map<String, String> headers,
      Map<String, String> properties,
      @Nullable String payload,
      byte[] payloadBase64) {}

  private record Printed(List<Whole> letters) {}

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "ID",
      description =
          "A letter's id from `dlq list`, or a message's; otherwise the first that matches.")
  private @Nullable String id;

  @Override
  void run(OpenRoute opened) {
    if (id != null) {
      ids.add(id);
    }
    List<Whole> found;
    try (DeadLetterScan letters = open(opened, sides(Side.values()), Purpose.LOOK)) {
      found =
          letters.stream()
              .limit(limit(Math.max(1, ids.size())))
              .map(DlqShowCommand::whole)
              .toList();
    }
    if (found.isEmpty()) {
      throw new CommandFailure("No dead letter or parked message matches.");
    }
    print(new Printed(found), () -> found.forEach(this::words));
  }

  private static Whole whole(RouteDeadLetter letter) {
    Message message = letter.dead().message();
    String text = new String(message.body(), UTF_8);
    return new Whole(
        letter.summary(),
        new TreeMap<>(message.headers()),
        new TreeMap<>(message.properties()),
        Arrays.equals(text.getBytes(UTF_8), message.body()) ? text : null,
        message.body());
  }

  private void words(Whole whole) {
    PrintWriter out = out();
    RouteDeadLetter.Summary letter = whole.summary();
    out.println(Terminal.painted(Terminal.Tone.TITLE, letter.id()));
    Terminal.field(out, "side", letter.side().label() + (letter.parked() ? " (parked)" : ""));
    Terminal.field(out, "failed", Terminal.time(letter.failedAt()));
    Terminal.field(out, "job type", letter.jobType());
    Terminal.field(out, "message id", letter.messageId());
    Terminal.field(out, "key", letter.key());
    Terminal.field(out, "attempts", letter.attempts());
    lines("reason", requireNonNullElse(letter.reason(), "-"));
    whole
        .headers()
        .forEach((header, value) -> Terminal.field(out, "header", header + ": " + value));
    whole
        .properties()
        .forEach((property, value) -> Terminal.field(out, "property", property + ": " + value));
    if (whole.payload() == null) {
      lines("base64", Base64.getMimeEncoder().encodeToString(whole.payloadBase64()));
    } else {
      lines("payload", whole.payload());
    }
  }

  private void lines(String label, String text) {
    String lead = label;
    for (String line : text.split("\\R")) {
      Terminal.field(out(), lead, line);
      lead = "";
    }
  }
}
