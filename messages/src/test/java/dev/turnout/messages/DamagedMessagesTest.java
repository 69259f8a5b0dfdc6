package dev.turnout.messages;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.messages.formats.AnyBytes;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Real messages with bytes changed, cut out or repeated. A failure prints its seed. */
class DamagedMessagesTest {
  private static final byte[] TOKENS = "{}[]\":;,\\aOsirRCEdbN019-.\0\n".getBytes(UTF_8);

  private final List<Captured> captured = Captured.all();

  DamagedMessagesTest() throws IOException {}

  @Property(tries = 400, shrinking = ShrinkingMode.OFF)
  void everyFormatGivesAKeyOrAReason(@ForAll Random random) throws IOException {
    byte[] body = captured.get(random.nextInt(captured.size())).message().body();
    for (int damage = 0; damage < 5 && body.length > 0; damage++) {
      body = damaged(body, random);
      AnyBytes.fuzzerTestOneInput(body);
    }
  }

  @Property(tries = 30, shrinking = ShrinkingMode.OFF)
  void whatIsSuggestedForASampleFindsAKeyInIt(@ForAll Random random) {
    AnySample.fuzzerTestOneInput(
        damaged(captured.get(random.nextInt(captured.size())).message().body(), random));
  }

  private static byte[] damaged(byte[] body, Random random) {
    int at = random.nextInt(body.length);
    if (random.nextInt(4) > 0) {
      byte[] changed = body.clone();
      changed[at] = TOKENS[random.nextInt(TOKENS.length)];
      return changed;
    }
    int resume = random.nextInt(body.length);
    ByteArrayOutputStream spliced = new ByteArrayOutputStream();
    spliced.write(body, 0, at);
    spliced.write(body, resume, body.length - resume);
    return spliced.toByteArray();
  }
}
