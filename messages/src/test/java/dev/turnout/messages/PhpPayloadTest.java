package dev.turnout.messages;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever a PHP job holds is in its JSON. In the texts, a tilde stands for a zero byte. */
class PhpPayloadTest {
  private static String json(String php) {
    byte[] body = php.replace('~', '\0').getBytes(ISO_8859_1);
    Message message = new PlainMessage(body, Map.of(), Map.of());
    return new String(new PayloadReader(Format.PHP).read(message).json(), UTF_8);
  }

  private static String serializable(String data) {
    return "C:1:\"M\":%d:{%s}".formatted(data.length(), data);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      emptyValue = "",
      textBlock =
          """
          a:2:{i:0;i:1050;i:1;s:3:"EUR";}  | "value":[1050,"EUR"]
          C:1:"N":4:{i:7;}                 | "value":{"class":"N","value":7}
          10.50 {EUR}                      | "data":"10.50 {EUR}"
          ''                               | "data":""
          i:1;i:2;                         | "data":"i:1;i:2;"
          a:2:{i:0;i:5;i:1;R:2;}           | "data":"a:2:{i:0;i:5;i:1;R:2;}"
          ÿþ                               | "data":{"base64":"//4="}
          """)
  void aSerializableObjectKeepsItsData(String data, String member) {
    assertThat(json("a:2:{i:0;" + serializable(data) + "i:1;i:9;}"))
        .isEqualTo("[{\"class\":\"M\"," + member + "},9]");
  }

  @Test
  void serializableObjectsNestNoDeeperThanOthers() {
    String php = "N;";
    for (int level = 0; level < 2 * MessageLimits.DEPTH; level++) {
      php = serializable(php);
    }
    String job = "a:1:{i:0;" + php + "}";

    assertThatThrownBy(() -> json(job)).hasMessage(Reason.TOO_LARGE.explanation());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          O:1:"B":2:{s:4:"~A~n";i:1;s:4:"~B~n";i:2;}             | {"n":2,"parent::n":1}
          O:1:"B":2:{s:1:"n";i:2;s:4:"~A~n";i:1;}                | {"n":2,"parent::n":1}
          O:1:"C":3:{s:4:"~A~n";i:1;s:4:"~B~n";i:2;s:1:"n";i:3;} | {"n":3,"parent::n":1,"parent::parent::n":2}
          a:2:{s:1:"ÿ";a:0:{}s:1:"þ";i:2;}                       | {"base64:/w==":[],"base64:/g==":2}
          """)
  void membersWhoseNamesWouldClashAreAllThere(String php, String json) {
    assertThat(json(php)).isEqualTo(json);
  }

  @Test
  void aDateWithDataOfItsOwnStaysAnObject() {
    String members =
        ":4:{s:4:\"date\";s:19:\"2027-01-31 14:05:00\";s:13:\"timezone_type\";i:3;"
            + "s:8:\"timezone\";s:3:\"UTC\";s:3:\"why\";s:4:\"late\";}}";

    assertThat(json("a:1:{i:0;O:8:\"Deadline\"" + members))
        .contains("2027-01-31 14:05:00", "\"why\":\"late\"");
    assertThat(json("a:1:{i:0;O:13:\"Carbon\\Carbon\"" + members))
        .isEqualTo("[\"2027-01-31T14:05:00Z\"]");
  }
}
