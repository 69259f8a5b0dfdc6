package dev.turnout.comparator.forget;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MentionsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          12345           | order-12345, invoice_12345.pdf     | order-(forgotten), invoice_(forgotten).pdf
          12345           | 123456 12345-6 12345.50 for 12345. | 123456 12345-6 12345.50 for (forgotten).
          12345           | 客户12345投诉                      | 客户(forgotten)投诉
          ann@example.com | jo.ann@example.com ann@example.com.au | jo.ann@example.com ann@example.com.au
          ann@example.com | to <ann@example.com>.              | to <(forgotten)>.
          müller          | müllers and müller                 | müllers and (forgotten)
          a"%s\\E$1       | for a"%s\\E$1                      | for (forgotten)
          7               | 7 of 70                            | 7 of 70
          """)
  void erasesTheKeyButNoLongerWord(String key, String text, String erased) {
    assertThat(new Mentions(List.of(key)).eraseFrom(text)).isEqualTo(erased);
  }
}
