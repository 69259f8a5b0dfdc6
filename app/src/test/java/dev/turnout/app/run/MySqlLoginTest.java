package dev.turnout.app.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.connections.Database;
import dev.turnout.connections.Url;
import dev.turnout.testkit.tables.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Base64;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** MySQL's default login, while the server has not cached it. MariaDB has no such login. */
@EnabledIfSystemProperty(named = "turnout.current", matches = "true")
class MySqlLoginTest {
  private final TestDatabase database = TestDatabase.Kind.MARIADB.create();

  @TempDir Path folder;

  @Test
  void logsInWithNoOptions() throws SQLException {
    assertThatThrownBy(() -> logIn("?allowPublicKeyRetrieval=false"))
        .hasMessageContaining("RSA public key is not available");
    logIn("");
  }

  @Test
  void trustsOnlyTheKeyOrAuthorityThatTheUrlNames() throws Exception {
    Path data = Path.of(database.column("SELECT @@datadir").get(0));
    byte[] another = KeyPairGenerator.getInstance("RSA").generateKeyPair().getPublic().getEncoded();
    Path wrong = Files.write(folder.resolve("key.pem"), Base64.getMimeEncoder().encode(another));

    logIn("?serverRsaPublicKeyFile=" + data.resolve("public_key.pem"));
    logIn("?sslMode=verify-ca&serverSslCert=" + data.resolve("ca.pem"));
    assertThatThrownBy(() -> logIn("?serverRsaPublicKeyFile=" + wrong))
        .hasMessageContaining("Access denied");
    assertThatThrownBy(() -> logIn("?sslMode=verify-full")).isInstanceOf(SQLException.class);
  }

  private void logIn(String options) throws SQLException {
    // This empties the cache of logins, as a restart does.
    database.execute("FLUSH PRIVILEGES");
    try (Connection connection =
        Database.of(Url.parse(database.url() + options), folder).connect(Duration.ofSeconds(30))) {
      assertThat(connection.getCatalog()).isEqualTo(database.name());
    }
  }
}
