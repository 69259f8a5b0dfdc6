package dev.turnout.app.delivery;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The endpoint is a bare socket, for answers that the JDK's server cannot give. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OddAnswersTest {
  @Test
  void interimAnswersAreSkippedAndACompressedOneIsRead() throws IOException {
    try (DeliveredRoute test = new DeliveredRoute(ListFixture.laravel(RedisServer.shared()));
        ServerSocket endpoint =
            new ServerSocket(
                URI.create(test.candidate.url()).getPort(), 1, InetAddress.getLoopbackAddress())) {
      test.configure(100, 0, "concurrency: 1").start();
      test.route.publish(2);

      try (Socket socket = endpoint.accept()) {
        BufferedReader requests =
            new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
        OutputStream answers = socket.getOutputStream();
        awaitRequest(requests);
        for (int interim : List.of(102, 100, 103, 102, 199)) {
          answers.write("HTTP/1.1 %d Wait\r\n\r\n".formatted(interim).getBytes(UTF_8));
        }
        byte[] body = gzipped("{\"version\":\"zipped\"}");
        answers.write(
            "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nX-Debug: %s\r\nContent-Length: %d\r\n\r\n"
                .formatted("x".repeat(9000), body.length)
                .getBytes(UTF_8));
        answers.write(body);

        awaitRequest(requests);
        answers.write(
            "HTTP/1.1 102 Processing\r\n\r\nHTTP/1.1 422 No\r\nContent-Length: 0\r\n\r\n"
                .getBytes(UTF_8));
        test.await("the second job is dead", () -> test.deadLetters().size() == 1);
      }
      test.await(
          "the first one's report is stored",
          () -> test.report().at("/versions/candidate").asText().equals("zipped"));
      assertThat(test.deadLetters()).containsExactly("m-1 1 HTTP 422");
      assertThat(test.attempts("candidate", "success")).isOne();
      assertThat(test.attempts("candidate", "retry")).isZero();
    }
  }

  private static void awaitRequest(BufferedReader requests) {
    assertThat(requests.lines().anyMatch(line -> line.contains("POST /jobs"))).isTrue();
  }

  private static byte[] gzipped(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }
}
