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
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The endpoint is a bare socket, for answers that the JDK's server cannot give. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OddAnswersTest {
  @Test
  void anInterimAnswerEndsItsConnectionAndACompressedOneIsRead() throws IOException {
    try (DeliveredRoute test = new DeliveredRoute(ListFixture.laravel(RedisServer.shared()));
        ServerSocket endpoint =
            new ServerSocket(
                URI.create(test.candidate.url()).getPort(), 1, InetAddress.getLoopbackAddress())) {
      test.configure(100, 0, "concurrency: 1").start();
      test.route.publish(1);

      try (Socket first = endpoint.accept()) {
        BufferedReader request = awaitRequest(first);
        first.getOutputStream().write("HTTP/1.1 102 Processing\r\n\r\n".getBytes(UTF_8));
        assertThat(request.lines()).noneMatch(line -> line.contains("POST /jobs"));
      }
      try (Socket second = endpoint.accept()) {
        awaitRequest(second);
        byte[] body = gzipped("{\"version\":\"zipped\"}");
        second
            .getOutputStream()
            .write(
                "HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\nX-Debug: %s\r\nContent-Length: %d\r\n\r\n"
                    .formatted("x".repeat(9000), body.length)
                    .getBytes(UTF_8));
        second.getOutputStream().write(body);
        test.await(
            "its report is stored",
            () -> test.report().at("/versions/candidate").asText().equals("zipped"));
      }
      assertThat(test.attempts("candidate", "success")).isOne();
    }
  }

  private static BufferedReader awaitRequest(Socket socket) throws IOException {
    BufferedReader request =
        new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
    assertThat(request.readLine()).startsWith("POST /jobs");
    return request;
  }

  private static byte[] gzipped(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }
}
