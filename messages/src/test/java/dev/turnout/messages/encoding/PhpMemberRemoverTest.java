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
        "['from' => ['gone' => [$a], 'kept' => $b], 'rest' => [new Own([1, [2]]), $c, $c, $b, 'order:12;']]",
        "['from' => ['gone' => [$a], 'too' => 1], 'rest' => [$o = new Own('order:12;'), $o, &$n, &$n]]",
        "['from' => ['gone' => new Own([1, 2]), 'kept' => 1], 'rest' => 'r:2;']",
        "['first' => $a, 'from' => ['gone' => $a], 'rest' => ['gone' => $a, 'b' => $b, 'again' => $b]]"
      })
  void theResultIsWhatPhpWritesWithoutThoseMembers(String value) {
    List<String> written = beforeAndAfter(value);

    assertThat(remove(written.get(0))).isEqualTo(written.get(1));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "['from' => ['gone' => $a], 'rest' => $a]",
        "['from' => ['gone' => $a], 'rest' => new Own([$c, $c])]",
        "['from' => ['gone' => new Own([1, 2])], 'rest' => [$c, $c]]"
      })
  void nothingGoesIfABackReferenceWouldBreak(String value) {
    String php = beforeAndAfter(value).get(0);

    assertThat(remove(php)).isEqualTo(php);
  }

  private static List<String> beforeAndAfter(String value) {
    String script =
        """
        class Own implements Serializable {
          function __construct(public $inner) {}
          function serialize() { return serialize($this->inner); }
          function unserialize($text) {}
        }
        [$a, $b, $c, $n] = [(object) ['a' => [1]], new DateTime('2024-03-01'), (object) ['c' => 3], 4];
        $value = %s;
        echo serialize($value), "\\n";
        unset($value['from']['gone'], $value['from']['too']);
        echo serialize($value);"""
            .formatted(value);
    return Command.run("php", "-d", "error_reporting=1", "-r", script)
        .assertExit(0)
        .out()
        .lines()
        .toList();
  }

  private static String remove(String text) {
    byte[] php = text.getBytes(UTF_8);
    PhpValue array = (PhpValue) PhpValue.read(php).get("from");
    return new String(PhpMemberRemover.without(php, array, Set.of("gone", "too")), UTF_8);
  }
}
