package dev.turnout.spring.shadow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.spring.support.Proxies;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import org.junit.jupiter.api.Test;

class ConnectTransformerTest {
  @Test
  void aClassThatCannotBeHookedIsMadeUnloadable() throws IOException {
    var transformer =
        new ConnectTransformer(
            Proxies.of(Instrumentation.class, this, (proxy, method, arguments) -> null));
    String pool = "com/zaxxer/hikari/HikariDataSource";

    try (InputStream other = Object.class.getResourceAsStream("Object.class")) {
      assertThat(transformer.transform(null, pool, null, null, other.readAllBytes())).hasSize(1);
    }
    assertThat(transformer.transform(null, pool, null, null, new byte[3])).hasSize(1);
  }
}
