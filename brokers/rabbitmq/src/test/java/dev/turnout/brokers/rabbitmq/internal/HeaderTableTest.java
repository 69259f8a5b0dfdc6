package dev.turnout.brokers.rabbitmq.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.rabbitmq.client.AnyHeaders;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;

class HeaderTableTest {
  @Test
  void readsWhatTheClientWrites() throws IOException {
    Random random = new Random(3);
    for (int round = 0; round < 300; round++) {
      byte[] input = new byte[random.nextInt(600)];
      random.nextBytes(input);
      AnyHeaders.fuzzerTestOneInput(input);
    }
  }

  @Test
  void aHeaderThatIsNestedAsDeeplyAsAFrameAllowsHasNoText() {
    int levels = 26_000;
    ByteBuffer lists = ByteBuffer.allocate(5 * levels);
    while (lists.hasRemaining()) {
      lists.put((byte) 'A').putInt(lists.remaining() - Integer.BYTES);
    }

    assertThat(new HeaderTable.Entry("type", lists.array()).text()).isNull();
  }
}
