package dev.turnout.rows.hashing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.ZoneOffset.UTC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.capture.CaptureConfig;
import dev.turnout.config.EffectsConfig;
import dev.turnout.config.HashConfig;
import dev.turnout.config.Tolerance;
import dev.turnout.connections.Database;
import dev.turnout.connections.Keyring;
import dev.turnout.connections.Url;
import dev.turnout.rows.RowResult;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.changes.ChangeComparer;
import dev.turnout.rows.effects.EffectComparer;
import dev.turnout.rows.hashing.OutcomeHasher.Parts;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** JSON is written with single quotes. */
class OutcomeHasherTest {
  private static final HashConfig HASH =
      new HashConfig(
          Keyring.parse("k".repeat(32)),
          Set.of("email", "customers.phone", "address", "customer_id", "emial"),
          false);
  private static final EffectsConfig RULES = new EffectsConfig(Set.of(), Map.of(), HASH);

  private final OutcomeHasher hasher = new OutcomeHasher(HASH, List.of(), UTC);

  @Test
  void anyTwoValuesCompareAsTheyDoUnhashedEvenIfOnlyOneIsHashed() {
    List<String> values =
        List.of(
            """
            null | '' | 'ann@x.test' | 'Ann@x.test' | 'ann@x.test ' | 10.5 | 10.50 | '10.5' | '10.50'
            | 7 | '007' | 1 | '1' | '1.0' | true | 'true' | 't' | false | 0 | 1e3 | 1000 | NaN | 'NaN'
            | '2027-01-31' | '2027-01-31 00:00:00' | '2027-01-31T00:00:00Z' | '2027-01-31T14:05:00Z'
            | '2027-01-31T15:05:00.000+01:00' | '2027-01-31T14:05:01Z'
            | '0f8fad5b-d9cb-469f-a165-70867728950e' | '0F8FAD5B-D9CB-469F-A165-70867728950E'
            | '0f8fad5bd9cb469fa16570867728950e' | '0F8FAD5BD9CB469FA16570867728950E'
            | {'a':1,'b':'x'} | {'b':'x','a':'1'} | {'a':2,'b':'x'} | ['x','y'] | ['y','x'] | []
            | '{\\'a\\':1,\\'b\\':2}' | '{\\'b\\': 2.0, \\'a\\': 1}' | '{\\'a\\':\\'1\\',\\'b\\':2}'
            """
                .strip()
                .split("\\s*\\| "));
    List<String> plain = values.stream().map(one -> json("[{'email':" + one + "}]")).toList();
    List<String> hashed = plain.stream().map(this::effects).toList();
    for (int one = 0; one < values.size(); one++) {
      for (int other = 0; other < values.size(); other++) {
        assertThat(
                List.of(
                    same(hashed.get(one), hashed.get(other)),
                    same(hashed.get(one), plain.get(other)),
                    same(plain.get(one), hashed.get(other))))
            .as("%s and %s", values.get(one), values.get(other))
            .containsOnly(same(plain.get(one), plain.get(other)));
      }
    }
  }

  @Test
  void aValueIsHashedWhereverItsOutcomeHasIt() {
    Parts stored =
        hasher.hash(
            new Parts(
                bytes(
                    "{'customers':[{'Email':'ann@x.test','phone':491701234567,'total':10.50,'note':'{\\'address\\':{\\'city\\':\\'Ulm\\'}}'}],'shops':{'phone':'0800'}}"),
                bytes(
                    """
                    [{'type':'email','subject':'Hello ANN@X.TEST, not joann@x.test','sms':491701234567,'link':'/u?e=ann%40x.test'},
                     {'type':'job','address':{'bob@x.test':'Bob'},'text':'for key-1'},
                     {'type':'http','method':'POST','url':'https://pay.test/v1/cy%40x.test?email=cy%40x.test&n=1','body':'user%5Bemail%5D=di%40x.test&sum=5'}]
                    """),
                bytes(changes(insert(1, "'email':'eve@x.test'"), "")),
                "No mailbox ann@x.test or eve@x.test"),
            List.of("key-1"));

    String all =
        Stream.of(stored.rows(), stored.effects(), stored.changes())
                .map(part -> new String(part, UTF_8))
                .toList()
            + stored.errorType();
    assertThat(all.replace("joann@x.test", ""))
        .doesNotContainIgnoringCase("x.test")
        .doesNotContain("491701234567", "Ulm", "Bob", "key-1");
    assertThat(all)
        .contains("10.50", "0800", "Hello ", "joann@x.test", "pay.test/v1/", "&n=1", "&sum=5");
    assertThat(hasher.matched()).containsOnly("email", "customers.phone", "address");
  }

  @Test
  void aTextComparesWhenOnlyOneSideKnewThatItWasPersonal() {
    String effects =
        "[{'type':'mail','subject':'Hello ann@x.test!','data':'{\\'to\\':\\'ann@x.test\\'}','idempotency_key':'hi-ann@x.test'}]";
    Parts knowing =
        hasher.hash(
            new Parts(bytes("{'users':{'email':'ann@x.test'}}"), bytes(effects), bytes(""), null),
            List.of());
    String shadow = new String(knowing.effects(), UTF_8);

    assertThat(shadow).doesNotContain("Hello ann");
    assertThat(same(json(effects), shadow)).isTrue();
    assertThat(same(json(effects.replace("Hello ann", "Hello bob")), shadow)).isFalse();
    assertThat(same(json(effects.replace("test!", "test?")), shadow)).isFalse();
  }

  @Test
  void aTextComparesWhenOneSideKnowsAValueThatOverlapsAnother() {
    for (String known : List.of("anna", "anna@x.test", "x.test today", "to anna@x.test today")) {
      for (String inRows : List.of("anna", "anna@x.test", "x.test today")) {
        String effects =
            "[{'type':'mail','address':'%s','text':'Sent to anna@x.test today.'}]".formatted(known);
        Parts knowing =
            hasher.hash(
                new Parts(
                    bytes("{'users':{'email':'" + inRows + "'}}"), bytes(effects), bytes(""), null),
                List.of());
        String shadow = new String(knowing.effects(), UTF_8);

        assertThat(shadow).doesNotContain(known, inRows);
        assertThat(same(effects(json(effects)), shadow)).as("%s, %s", known, inRows).isTrue();
        assertThat(same(effects(json(effects.replace("x.test today.", "y.test today."))), shadow))
            .isFalse();
      }
    }
  }

  @Test
  void aToleranceWithinAHashedObjectGivesNoDifference() {
    EffectsConfig rules =
        new EffectsConfig(
            Set.of(), Map.of("address.lat", new Tolerance.Amount(BigDecimal.ONE)), HASH);
    EffectComparer comparer = new EffectComparer(rules, UTC, UTC);
    List<String> legacy = List.of(effects(json("[{'type':'ship','address':{'lat':48.4}}]")));
    List<String> shadow = List.of(effects(json("[{'type':'ship','address':{'lat':48.5}}]")));

    assertThatThrownBy(() -> comparer.add("m", legacy, shadow))
        .isInstanceOf(RowsException.class)
        .hasMessageContaining("ship.address.lat is hashed");
  }

  @Test
  void drawnKeysAndRedactedValuesAreStillExcusedAndDifferencesStillFound() {
    String call =
        "[{'type':'http','method':'POST','url':'https://pay.test/v1/charges','status':200,'body':'{\\'customer_id\\':%s,\\'email\\':\\'%s\\',\\'text\\':\\'Order %1$s of ann@x.test\\'}'}]";
    String row = "'email':'ann@x.test'";
    String live = insert(17, row) + "," + insert(30, "'customer_id':17").replace("users", "cards");
    String shadow = live.replace("17", "18").replace("30", "31");
    String ofLive = call.formatted(17, "[redacted]");
    String ofShadow = call.formatted(18, "ann@x.test");

    assertThat(differences(ofLive, ofShadow, changes(live, shadow))).isEmpty();
    assertThat(differences(ofLive, call.formatted(19, "ann@x.test"), changes(live, shadow)))
        .containsOnly("POST /v1/charges.body.customer_id", "POST /v1/charges.body.text");
    assertThat(differences(ofLive, ofShadow.replace(":18", ":\\'17\\'"), changes(live, shadow)))
        .as("a string is no number")
        .containsOnly("POST /v1/charges.body.customer_id");
    assertThat(differences(ofLive, ofShadow, changes(live, shadow.replace("ann@", "bob@"))))
        .containsOnly("users.email");
  }

  @Test
  void whatCannotBeTakenApartIsLeftOutAndStaysUnreadable() {
    Parts stored =
        hasher.hash(
            new Parts(
                bytes("{'users':[{'email':'ann@x.test','email':NaN}]}"),
                bytes("[{'email':'ann@x.test','email':''}]"),
                bytes("{'live':'ann@x.test'"),
                null),
            List.of());

    assertThat(List.of(stored.rows(), stored.effects(), stored.changes()))
        .allSatisfy(part -> assertThat(part).asString(UTF_8).doesNotContain("ann"));
    assertThat(stored.rows()).asString(UTF_8).contains("users");
    assertThatThrownBy(() -> same(new String(stored.effects(), UTF_8), "[]"))
        .isInstanceOf(RowsException.class);
  }

  private List<String> differences(String live, String shadow, String changes) {
    Database database = Database.of(Url.parse("sqlite:shop.db"), Path.of(""));
    ChangeComparer comparer =
        new ChangeComparer(new CaptureConfig(database, database, null, Set.of()), RULES, UTC, UTC);
    Parts stored =
        hasher.hash(new Parts(bytes(""), bytes(shadow), bytes(changes), null), List.of());
    comparer.add(
        "m",
        new ChangeComparer.Run(false, List.of(effects(live)), List.of()),
        new ChangeComparer.Run(false, List.of(new String(stored.effects(), UTF_8)), List.of()),
        stored.changes());
    assertThat(comparer.result().compared()).isOne();
    return comparer.result().differences().stream().map(RowResult.Difference::column).toList();
  }

  private static boolean same(String legacy, String shadow) {
    return new EffectComparer(RULES, UTC, UTC)
            .add("m", List.of(legacy), List.of(shadow))
            .differing()
        == 0;
  }

  private String effects(String plain) {
    return new String(
        hasher.hash(new Parts(bytes(""), bytes(plain), bytes(""), null), List.of()).effects(),
        UTF_8);
  }

  private static String changes(String live, String shadow) {
    return "{'live':{'from':1,'to':2,'changes':[%s]},'shadow':{'from':3,'to':4,'changes':[%s]}}"
        .formatted(live, shadow);
  }

  private static String insert(int id, String columns) {
    return "{'table':'users','key':['id'],'generated':['id'],'old':null,'new':{'id':%d,%s}}"
        .formatted(id, columns);
  }

  private static String json(String text) {
    return text.replace('\'', '"');
  }

  private static byte[] bytes(String text) {
    return json(text).getBytes(UTF_8);
  }
}
