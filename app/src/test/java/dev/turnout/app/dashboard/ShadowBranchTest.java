package dev.turnout.app.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ShadowBranchTest {
  @ParameterizedTest
  @CsvSource({"100, 40, 40", "70, 40, 30"})
  void showsThePartOfTheKeysThatIsCopied(int share, int mirror, int copied) {
    try (TestRoute route = new TestRoute(new TableFixture(TestDatabase.Kind.SQLITE.create()))) {
      route.configure(share, mirror).start();

      Waits.forThat("the page shows the split")
          .untilAsserted(
              () ->
                  assertThat(route.turnout.get("/").body())
                      .contains("Share " + share + "%", ">" + copied + "% mirrored<")
                      .doesNotContain("branch shadow unused"));
    }
  }
}
