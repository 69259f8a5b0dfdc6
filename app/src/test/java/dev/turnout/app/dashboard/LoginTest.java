package dev.turnout.app.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

class LoginTest {
  private static final String ANNS = "the-named-token-of-ann";
  private static final String READERS = "the-token-that-only-reads";

  @Test
  void aReaderGetsNoButtonsAndANamedTokenSignsItsRollback() throws IOException {
    try (TestRoute route = new TestRoute(new TableFixture(TestDatabase.Kind.SQLITE.create()));
        Browser browser = new Browser()) {
      Turnout turnout = route.configure(30, 0);
      String tokens = "admin: {tokens: {ann: %s}, read_token: %s, ".formatted(ANNS, READERS);
      Scratch.write(turnout.file(), Files.readString(turnout.file()).replace("admin: {", tokens));
      turnout.start();

      browser.open(login(turnout, READERS));
      route.publish(10);
      browser.awaitText("#standing", "30% goes to the candidate", "not proven yet");
      assertThat(browser.count("#controls button")).isZero();
      browser.run("document.getElementById('rollback-dialog').showModal()");
      browser.click("#rollback-dialog [name=confirm]");
      browser.awaitText("#rollback-dialog .answer", "token");
      assertThat(route.status().get("latched").asBoolean()).isFalse();

      browser.open(login(turnout, ANNS));
      browser.click("#rollback");
      browser.type("#rollback-dialog input", "a cent off" + Keys.ENTER);
      browser.awaitText("#standing", "rolled back by ann over HTTP: a cent off");
      browser.awaitCount("#resume", 1);
    }
  }

  private static URI login(Turnout turnout, String token) {
    int port = turnout.request("/").build().uri().getPort();
    return URI.create("http://someone:%s@127.0.0.1:%d/".formatted(token, port));
  }
}
