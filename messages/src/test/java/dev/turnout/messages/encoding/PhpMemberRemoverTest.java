package dev.turnout.messages.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Command;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PhpMemberRemoverTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "['from' => ['gone' => [$a, $a], 'kept' => $b, 'too' => 'r:2;'], 'rest' => [$b, $c, $c, &$n, &$n]]",
        "['first' => $a, 'from' => ['gone' => $a], 'rest' => ['gone' => $a, 'b' => $b, 'again' => $b]]"
      })
  void theResultIsWhatPhpWritesWithoutThoseMembers(String value) {
    String script =
        """
        [$a, $b, $c, $n] = [(object) ['a' => [1]], new DateTime('2024-03-01'), (object) ['c' => 3], 4];
        $value = %s;
        echo serialize($value), "\\n";
        unset($value['from']['gone'], $value['from']['too']);
        echo serialize($value);"""
            .formatted(value);
    List<String> written = Command.run("php", "-r", script).assertExit(0).out().lines().toList();

    assertThat(remove(written.get(0))).isEqualTo(written.get(1));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a:2:{s:4:\"from\";a:1:{s:4:\"gone\";O:1:\"A\":0:{}}i:0;r:3;}",
        "a:2:{s:4:\"from\";a:1:{s:4:\"gone\";N;}i:0;C:1:\"A\":4:{r:4;}}",
        "a:2:{s:4:\"from\";a:1:{s:4:\"gone\";N;}i:0;r:99;}"
      })
  void nothingGoesIfABackReferenceWouldBreak(String php) {
    assertThat(remove(php)).isEqualTo(php);
  }

  private static String remove(String text) {
    byte[] php = text.getBytes(UTF_8);
    PhpValue array = (PhpValue) PhpValue.read(php).get("from");
    return new String(PhpMemberRemover.without(php, array, Set.of("gone", "too")), UTF_8);
  }
}
