package dev.turnout.connections;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UrlTest {
  @ParameterizedTest
  @CsvSource({"s3cret, s3cret", "p@ss/w:rd?#, p@ss/w:rd?#", "a+b%, a+b%", "a%40b, a@b"})
  void readsAPasswordAsTypedAndNeverShowsIt(String written, String meant) {
    Url url = Url.parse("amqp://app:" + written + "@one,two_b:5673/%2f");
    assertThat(url.password()).isEqualTo(meant);
    assertThat(url.servers(5672))
        .containsExactly(new Url.Host("one", 5672), new Url.Host("two_b", 5673));
    assertThat(url).hasToString("amqp://app@one,two_b:5673/%2f");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "app:s3cret@host",
        "amqp://app:s3cret",
        "amqp://app:s3cret@",
        "amqp://app:s3cret\n@rabbit",
        "amqp://app:a@b/c\ns3cret@rabbit/shop",
        "amqp://app:s3cret@host:99999",
        "postgresql://db:5432/shop?password=a@s3cret",
        "redis://one:26379,two:26379?sentinel_master=m&sentinel_password=a@s3cret",
        "redis://:pw@one?sentinel_password=a@s3cret",
        "postgresql://app:pw@db/shop?sslpassword=a@s3cret"
      })
  void refusesAWrongUrlWithoutQuotingIt(String text) {
    assertThatThrownBy(() -> Url.parse(text))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageNotContaining("s3cret");
  }

  @ParameterizedTest
  @ValueSource(strings = {"%", "%ff@:/?", "\n", "a://[:]:99999", "999999999999999999w", ".5ms"})
  void oddTextIsReadOrRefusedInOurOwnWords(String text) {
    AnyText.fuzzerTestOneInput(text.getBytes(UTF_8));
  }
}
