package dev.turnout.app.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.kafka.KafkaServer;
import dev.turnout.testkit.kafka.KafkaTopics;
import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

/** The launcher logs in to a real broker with an OAuth token, through a plug-in's login module. */
class KafkaLoginTest {
  private static final String OAUTH = "org.apache.kafka.common.security.oauthbearer.OAuthBearer";

  private final Path folder = Scratch.folder("login here");

  @Test
  void logsInWithATokenOnceThePluginIsOnTheClassPath() throws Exception {
    KeyPair key = KeyPairGenerator.getInstance("RSA").generateKeyPair();
    String address = "127.0.0.1:" + Ports.free();
    HttpServer tokens = tokenEndpoint(key);
    try (KafkaServer server = serverTrusting((RSAPublicKey) key.getPublic(), address);
        Turnout turnout = new Turnout().through(launcher())) {
      KafkaTopics topics = new KafkaTopics(server.address());
      topics.create("orders", 1, Map.of());
      topics.admin.close();
      turnout.configure(
          """
          routes:
            orders:
              broker: kafka://%s
              source: {queue: orders, group: turnout, start: earliest}
              legacy: {queue: orders.legacy, group: php}
              key: kafka-key
              client:
                sasl.mechanism: OAUTHBEARER
                sasl.jaas.config: VendorLogin required;
                sasl.login.callback.handler.class: %sLoginCallbackHandler
                sasl.oauthbearer.token.endpoint.url: http://127.0.0.1:%d/token
                sasl.oauthbearer.client.credentials.client.id: turnout
                sasl.oauthbearer.client.credentials.client.secret: s3cret
          """
              .formatted(address, OAUTH, tokens.getAddress().getPort()));

      Command without = turnout.command("check");
      assertThat(without.out() + without.err()).contains("VendorLogin", "TURNOUT_CLASSPATH");

      turnout.withEnvironment("TURNOUT_CLASSPATH", plugins() + "/*");
      assertThat(turnout.command("check", "--create").assertExit(0).out())
          .contains("orders.legacy");
    } finally {
      tokens.stop(0);
    }
  }

  private KafkaServer serverTrusting(RSAPublicKey key, String address) throws IOException {
    String keys =
        """
        {"keys": [{"kty": "RSA", "kid": "a", "n": "%s", "e": "AQAB"}]}"""
            .formatted(encode(key.getModulus().toByteArray()));
    Path file = Files.writeString(Scratch.folder("keys").resolve("keys.json"), keys);
    List<String> java = new ArrayList<>(Server.java());
    java.add("-Dorg.apache.kafka.sasl.oauthbearer.allowed.urls=" + file.toUri());
    return new KafkaServer(
        java,
        "SASL_PLAINTEXT://" + address,
        """
        listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT
        sasl.enabled.mechanisms=OAUTHBEARER
        listener.name.sasl_plaintext.oauthbearer.sasl.jaas.config=%1$sLoginModule required;
        listener.name.sasl_plaintext.oauthbearer.sasl.server.callback.handler.class=%1$sValidatorCallbackHandler
        sasl.oauthbearer.jwks.endpoint.url=%2$s
        sasl.oauthbearer.expected.audience=kafka
        sasl.oauthbearer.expected.issuer=shop
        log.cleaner.dedupe.buffer.size=2097152
        """
            .formatted(OAUTH, file.toUri()));
  }

  private static HttpServer tokenEndpoint(KeyPair key)
      throws IOException, GeneralSecurityException {
    long now = Instant.now().getEpochSecond();
    String claims =
        """
        {"sub": "turnout", "iss": "shop", "aud": "kafka", "iat": %d, "exp": %d}"""
            .formatted(now, now + 3600);
    String signed =
        encode("{\"alg\": \"RS256\", \"kid\": \"a\"}".getBytes(UTF_8))
            + "."
            + encode(claims.getBytes(UTF_8));
    Signature signature = Signature.getInstance("SHA256withRSA");
    signature.initSign(key.getPrivate());
    signature.update(signed.getBytes(UTF_8));
    byte[] reply =
        "{\"access_token\": \"%s.%s\"}".formatted(signed, encode(signature.sign())).getBytes(UTF_8);
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext(
        "/token",
        exchange -> {
          exchange.sendResponseHeaders(200, reply.length);
          exchange.getResponseBody().write(reply);
          exchange.close();
        });
    server.start();
    return server;
  }

  private static String encode(byte[] bytes) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  /** The launcher as in a release, beside a jar that refers to this JVM's classes. */
  private Path launcher() throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest
        .getMainAttributes()
        .put(
            Attributes.Name.CLASS_PATH,
            Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> Path.of(entry).toUri().toString())
                .collect(Collectors.joining(" ")));
    new JarOutputStream(Files.newOutputStream(folder.resolve("turnout.jar")), manifest).close();
    Files.createFile(folder.resolve("classes.jsa"));
    return Files.copy(
        Scratch.checkout().resolve("turnout"),
        folder.resolve("turnout"),
        StandardCopyOption.COPY_ATTRIBUTES);
  }

  private Path plugins() throws IOException {
    Path plugins = Files.createDirectory(folder.resolve("plugins"));
    Path source =
        Files.writeString(
            folder.resolve("VendorLogin.java"),
            "public class VendorLogin extends " + OAUTH + "LoginModule {}");
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", source.toString()))
        .isZero();
    String jar = plugins.resolve("vendor.jar").toString();
    Command.run(Server.tool("jar"), "cf", jar, "-C", folder.toString(), "VendorLogin.class")
        .assertExit(0);
    return plugins;
  }
}
