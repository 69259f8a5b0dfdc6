package dev.turnout.rows.effects;

import static dev.turnout.rows.Comparison.causes;
import static dev.turnout.rows.Comparison.counts;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.config.EffectsConfig;
import dev.turnout.config.Tolerance;
import dev.turnout.rows.RowResult;
import dev.turnout.rows.RowsException;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EffectComparerTest {
  private static final EffectsConfig LENIENT =
      new EffectsConfig(Set.of("pay.idempotency_key", "log"), Map.of());

  private final EffectComparer comparer =
      new EffectComparer(
          new EffectsConfig(
              Set.of("email.id", "headers"),
              Map.of("items.price", new Tolerance.Amount(BigDecimal.ONE))),
          ZoneId.of("Europe/Berlin"),
          ZoneOffset.UTC);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          [] | [] | true
          [{'type':'a'},{'type':'b'}] | [{'type':'b'},{'type':'a'}] | true
          [{'type':'a'},{'type':'a'}] | [{'type':'a'}] | false
          [{'total':'10.50','paid':1}] | [{'paid':true,'total':10.5}] | true
          [{'total':0.10000000000000000001}] | [{'total':0.1}] | false
          [{'at':'2026-07-01 12:00:00'}] | [{'at':'2026-07-01T10:00:00Z'}] | true
          [{'type':'email','id':1,'headers':{'a':1}}] | [{'type':'email','id':2}] | true
          [{'type':'sms','id':1}] | [{'type':'sms','id':2}] | false
          [{'items':[{'price':1},{'price':5}]}] | [{'items':[{'price':2},{'price':4}]}] | true
          [{'items':[{'price':1},{'price':5}]}] | [{'items':[{'price':5},{'price':1}]}] | false
          [{'a':null}] | [{}] | false
          [{'a':[]}] | [{'a':{}}] | false
          [{'a':{'b':1}}] | [{'a.b':1}] | false
          [{'a':[1]}] | [{'a':{'0':1}}] | false
          ['sent'] | ['queued'] | false
          [{'a':NaN}] | [{'a':'NaN'}] | true
          [{'a':NaN}] | [{'a':0}] | false
          """)
  void comparesByCountAndContent(String legacy, String shadow, boolean same) {
    add("m", legacy, shadow);
    assertThat(counts(comparer.result()).subList(1, 4).equals(List.of(0, 0, 0))).isEqualTo(same);
  }

  @Test
  void groupsDifferencesByTypeFieldAndCause() {
    for (int n = 0; n < 4; n++) {
      add(
          "m" + n,
          "[{'type':'email','to':'ann@example.com'},{'type':'job'}]",
          "[{'type':'email','to':'Ann@example.com'},{'type':'job'}]");
    }
    add("late", "[{'type':'webhook'}]", "[]");
    RowResult result = comparer.result();
    assertThat(counts(result)).containsExactly(4, 4, 1, 0);
    assertThat(causes(result)).containsExactly("4 email.to case_or_whitespace case");
    assertThat(result.suggestions())
        .extracting(RowResult.Suggestion::column)
        .containsExactly("email.to");
    assertThat(result.onlyLegacyExamples().get(0).routeKey()).isEqualTo("late");
    assertThat(result.toString()).doesNotContain("example.com");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          [{'n':1}] | [{'n':1}];[{'n':1}] | 1 | 1
          [{'n':1}];[] | [];[{'n':1}] | 1 | 0
          [{KEY:'k','n':1}] | [{KEY:'k','n':1}];[{'n':1.0,KEY:'k'}] | 1 | 0
          [{KEY:7}];[{KEY:7}] | [{KEY:7}];[{KEY:7}] | 1 | 0
          [{KEY:'k','n':1}] | [{KEY:'k','n':1}];[{KEY:'k','n':2}] | 1 | 1
          [{KEY:'k','n':1},{KEY:'k','n':2}] | [{KEY:'k','n':1},{KEY:'k','n':2}] | 2 | 0
          [{KEY:''}] | [{KEY:''}];[{KEY:''}] | 1 | 1
          [{KEY:null}] | [{KEY:null}];[{KEY:null}] | 1 | 1
          [{KEY:'a'}] | [{KEY:'b'}] | 0 | 1
          [{'type':'a',KEY:'k'},{'type':'b',KEY:'k'}] | [{'type':'a',KEY:'k'}] | 1 | 1
          [{'type':'pay',KEY:'a'}] | [{'type':'pay',KEY:'b'}];[{'type':'pay',KEY:'b'}] | 1 | 0
          [{'type':'pay',KEY:'a'}] | [{'type':'pay',KEY:'b'}];[{'type':'pay',KEY:'c'}] | 1 | 1
          [{'type':'log'},{'n':1,'log':1}] | [{'n':1}] | 1 | 0
          [{'type':'log'},{'n':1},[2],3] | [{'type':'log'},{'n':1},[2],3] | 3 | 0
          """)
  void countsEveryAttemptAndEachIdempotencyKeyOnce(
      String legacy, String shadow, long matched, long differing) {
    EffectComparer inOneZone = new EffectComparer(LENIENT, ZoneOffset.UTC, ZoneOffset.UTC);
    assertThat(inOneZone.add("m", attempts(legacy), attempts(shadow)))
        .isEqualTo(new EffectComparer.Counts(matched, differing));
    assertThat(inOneZone.result().matched()).isEqualTo(matched);
    assertThat(inOneZone.result().differing()).isEqualTo(differing);
  }

  @Test
  void findsOneKeyOnTwoPaymentsThoughTheKeyIsIgnored() {
    EffectComparer lenient = new EffectComparer(LENIENT, ZoneOffset.UTC, ZoneOffset.UTC);
    lenient.add(
        "m",
        attempts("[{'type':'pay',KEY:'a','n':1},{'type':'pay',KEY:'b','n':2}]"),
        attempts("[{'type':'pay',KEY:'c','n':1},{'type':'pay',KEY:'c','n':2}]"));
    assertThat(causes(lenient.result()))
        .containsExactly("1 pay.idempotency_key reused_key shadow used it twice");
  }

  @Test
  void readsTheSameTextInEachSidesZone() {
    List<String> noon = attempts("[{'at':'2026-07-01 12:00:00'}]");
    assertThat(comparer.add("m", noon, noon).differing()).isEqualTo(1);
  }

  @Test
  void countsOneSideByType() {
    String attempt = "[{'x':{'type':'no'},'type':'pay',KEY:'a'},{'type':'sms'},{'type':'log'},1]";
    assertThat(EffectComparer.countByType(LENIENT, attempts(attempt + ";" + attempt)))
        .isEqualTo(Map.of("pay", 1, "sms", 2, "effect", 2));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{}", "[", "[{'a':", "[] []", "[{'a':1,'a':2}]"})
  void refusesToCountWhatIsUnreadable(String json) {
    assertThatThrownBy(() -> EffectComparer.countByType(LENIENT, attempts(json)))
        .isInstanceOf(RowsException.class);
  }

  @Test
  void refusesWhatIsNotAList() {
    assertThatThrownBy(() -> add("m", "{}", "{}")).isInstanceOf(RowsException.class);
  }

  private static List<String> attempts(String text) {
    return List.of(text.replace("KEY", "'idempotency_key'").replace('\'', '"').split(";", -1));
  }

  private void add(String message, String legacy, String shadow) {
    comparer.add(message, List.of(legacy.replace('\'', '"')), List.of(shadow.replace('\'', '"')));
  }
}
