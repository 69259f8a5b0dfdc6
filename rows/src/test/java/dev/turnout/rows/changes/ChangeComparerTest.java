package dev.turnout.rows.changes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.turnout.capture.CaptureConfig;
import dev.turnout.capture.NotComparable;
import dev.turnout.config.EffectsConfig;
import dev.turnout.connections.Database;
import dev.turnout.connections.Url;
import dev.turnout.rows.RowResult;
import dev.turnout.rows.changes.ChangeComparer.Result;
import dev.turnout.rows.changes.ChangeComparer.Run;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * JSON has single quotes here. Legacy runs at 10:00 on 1 March 2024, and the shadow a minute later.
 */
class ChangeComparerTest {
  private static final long LIVE_AT = 1_709_287_200_000_000L;
  private static final long SHADOW_AT = LIVE_AT + 60_000_000;
  private static final Run QUIET = run();
  private static final String MAIL = "{'type':'mail','to':'ann@example.com'}";

  private ChangeComparer comparer = ignoring();

  static Stream<Arguments> rows() {
    String invoice = insert("invoices", "'id':7,'total':5");
    String ofShadow = insert("invoices", "'id':900,'total':5");
    return Stream.of(
        same("two updates that come to one", stock(5, 4) + "," + stock(4, 3), stock(5, 3)),
        same("an update that is taken back", stock(5, 4) + "," + stock(4, 5), ""),
        same(
            "a row that is added and deleted",
            invoice + "," + change("invoices", "{'id':7,'total':5}", "null"),
            ""),
        same(
            "an insert that is then completed",
            insert("invoices", "'id':7,'total':0")
                + ","
                + change("invoices", "{'id':7,'total':0}", "{'id':7,'total':5}"),
            ofShadow),
        same(
            "keys and what refers to them",
            invoice + "," + insert("lines", "'id':1,'invoice_id':7,'note':'INV-0007'"),
            ofShadow + "," + insert("lines", "'id':901,'invoice_id':900,'note':'INV-0900'")),
        same(
            "rows in another order",
            insert("lines", "'id':1,'sku':'a'") + "," + insert("lines", "'id':2,'sku':'b'"),
            insert("lines", "'id':901,'sku':'b'") + "," + insert("lines", "'id':902,'sku':'a'")),
        same(
            "times that are reckoned from now",
            insert("invoices", "'id':7,'at':'2024-03-01 10:00:00','due':'2024-03-31 10:00:00'"),
            insert("invoices", "'id':900,'at':'2024-03-01 10:01:00','due':'2024-03-31 10:01:01'")),
        same(
            "a move by another session between two transactions",
            stock(5, 6) + "," + stock(9, 7),
            stock(5, 6) + "," + stock(6, 4)),
        same(
            "another session's change to a column that the job leaves alone",
            change("stock", "{'id':1,'qty':5,'held':0}", "{'id':1,'qty':5,'held':1}")
                + ","
                + change("stock", "{'id':1,'qty':2,'held':4}", "{'id':1,'qty':2,'held':3}"),
            ""),
        same(
            "other forms of the time",
            insert(
                "logins",
                "'id':7,'clock':'10:00:00.1','last_login':1709287200,'seen':1709287200.004,'stamp':'20240301100000','shown':'01/03/2024 10:00:00'"),
            insert(
                "logins",
                "'id':900,'clock':'10:01:00','last_login':1709287260,'seen':1709287260.01,'stamp':'20240301100100','shown':'01/03/2024 10:01:00'")),
        same(
            "a key in bytes that is referred to as a UUID",
            insert("invoices", "'id':'0A1B2C3D00004000800000000000000A'")
                + ","
                + insert("lines", "'id':1,'of':'0a1b2c3d-0000-4000-8000-00000000000a'"),
            insert("invoices", "'id':'FF1B2C3D00004000800000000000000B'")
                + ","
                + insert("lines", "'id':2,'of':'ff1b2c3d-0000-4000-8000-00000000000b'")),
        same(
            "a ULID that is stored as a UUID",
            event("018df977-3d00-52b1-1c00-00000000000a"),
            event("018df978-2760-e07a-4400-00000000000b")),
        same(
            "a random UUID in a longer key",
            event("0a1b2c3d-0000-4000-8000-00000000000a"),
            event("ff1b2c3d-0000-7000-9000-00000000000b")),
        arguments(
            "a UUID that is a hash of something else",
            event("0a1b2c3d-0000-5000-8000-00000000000a"),
            event("ff1b2c3d-0000-5000-9000-00000000000b"),
            List.of("events.id")),
        arguments(
            "JSON that is encoded twice",
            insert("invoices", "'id':7,'doc':{}"),
            insert("invoices", "'id':900,'doc':'{}'"),
            List.of("invoices.doc")),
        arguments(
            "a version that is the same number",
            change("apps", "{'id':1,'v':'1.9'}", "{'id':1,'v':'1.10'}"),
            change("apps", "{'id':1,'v':'1.9'}", "{'id':1,'v':'1.1'}"),
            List.of("apps.v")),
        arguments(
            "a fixed time that is off by the lag",
            insert("invoices", "'id':7,'paid':'2024-01-31 12:00:30'"),
            insert("invoices", "'id':900,'paid':'2024-01-31 12:01:30'"),
            List.of("invoices.paid")),
        arguments("another movement", stock(5, 4), stock(5, 3), List.of("stock.qty")),
        arguments("no movement", stock(5, 4), "", List.of("stock.qty")),
        same(
            "Snowflake ids and what refers to them",
            event("1763504000000000001") + "," + insert("lines", "'id':1,'of':1763504000000000001"),
            event("1763504251658240007")
                + ","
                + insert("lines", "'id':2,'of':1763504251658240007")),
        same(
            "Snowflake ids in a serial column",
            given(insert("invoices", "'id':1763504000000000001")),
            given(insert("invoices", "'id':1763504251658240007"))),
        arguments(
            "a long id that is rounded down",
            event("1763504000000000001"),
            event("1763504000000000000"),
            List.of("events.id")),
        arguments("another id that is not drawn", event("7"), event("8"), List.of("events.id")),
        arguments("another given id", given(invoice), given(ofShadow), List.of("invoices.id")),
        arguments("a drawn id for a given one", given(invoice), ofShadow, List.of("invoices.id")),
        arguments("a given id for a drawn one", invoice, given(ofShadow), List.of("invoices.id")),
        arguments(
            "a drawn id that is then replaced",
            invoice,
            ofShadow + "," + change("invoices", "{'id':900,'total':5}", "{'id':8,'total':5}"),
            List.of("invoices.id")),
        same("the same given id", given(invoice), given(invoice)),
        same(
            "a given id that copies a drawn one",
            invoice + "," + given(insert("details", "'id':7")),
            ofShadow + "," + given(insert("details", "'id':900"))),
        arguments("a missing row", invoice, "", List.of("invoices")),
        arguments(
            "a doubled row",
            invoice,
            ofShadow + "," + insert("invoices", "'id':901,'total':5"),
            List.of("invoices")),
        arguments(
            "a delete for an update",
            stock(5, 4),
            change("stock", "{'id':1,'qty':5}", "null"),
            List.of("stock")),
        arguments(
            "another value",
            invoice,
            insert("invoices", "'id':900,'total':6"),
            List.of("invoices.total")),
        arguments(
            "a reference to another row",
            invoice + "," + insert("lines", "'id':1,'invoice_id':7"),
            ofShadow + "," + insert("lines", "'id':901,'invoice_id':3"),
            List.of("lines.invoice_id")),
        arguments(
            "a time in another zone",
            insert("invoices", "'id':7,'at':'2024-03-01 10:00:00'"),
            insert("invoices", "'id':900,'at':'2024-03-01 11:01:00'"),
            List.of("invoices.at")),
        arguments(
            "a due date a day later",
            insert("invoices", "'id':7,'due':'2024-03-31'"),
            insert("invoices", "'id':900,'due':'2024-04-01'"),
            List.of("invoices.due")));
  }

  private static Arguments same(String name, String live, String shadow) {
    return arguments(name, live, shadow, List.of());
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource
  void rows(String name, String live, String shadow, List<String> differing) {
    assertThat(add(QUIET, QUIET, changes(live, shadow)))
        .isEqualTo(differing.isEmpty() ? Result.MATCHED : Result.MISMATCHED);
    assertThat(named()).isEqualTo(differing);
  }

  static Stream<Arguments> calls() {
    String charged = charge("a=1&b=2", "k", 200);
    String unknown = as("unknown").replace("authorization", "*");
    String refused = charge("a=1&b=2", "k", 503);
    return Stream.of(
        arguments(
            "a form in another order", run(charged), run(charge("b=2&a=1", "k", 200)), List.of()),
        arguments(
            "a retry of the call for one of the job",
            run(refused, charged + "," + MAIL),
            run(refused + "," + charged + "," + MAIL),
            List.of()),
        arguments(
            "JSON for a form",
            run(charged),
            run(charge("{\\'a\\':1,\\'b\\':2}", "k", 200)),
            List.of("POST /v1/charges.body_format")),
        arguments("a number in another form", run(json("10")), run(json("10.0")), List.of()),
        arguments(
            "a string for a number",
            run(json("10")),
            run(json("\\'10\\'")),
            List.of("POST /v1/charges.body.a")),
        arguments(
            "a number for a boolean",
            run(json("[true]")),
            run(json("[1]")),
            List.of("POST /v1/charges.body.a")),
        arguments(
            "a string for a list",
            run(json("[]")),
            run(json("\\'[]\\'")),
            List.of("POST /v1/charges.body.a")),
        arguments("a redacted number", run(json("\\'[redacted]\\'")), run(json("123")), List.of()),
        arguments(
            "no credential",
            run(as("bearer")),
            run(charged),
            List.of("POST /v1/charges.credentials.authorization")),
        arguments(
            "another kind of credential",
            run(as("bearer")),
            run(as("basic")),
            List.of("POST /v1/charges.credentials.authorization")),
        arguments("unknown credentials", run(as("bearer")), run(unknown), List.of()),
        arguments("unknown credentials for none", run(charged), run(unknown), List.of()),
        arguments(
            "unknown credentials on another call",
            run(as("bearer") + "," + as("bearer").replace("charges", "refunds")),
            run(unknown + "," + charged.replace("charges", "refunds")),
            List.of("POST /v1/refunds.credentials.authorization")),
        arguments("the same kind of credential", run(as("bearer")), run(as("bearer")), List.of()),
        arguments(
            "a credential that the hook did not see", run(charged), run(as("bearer")), List.of()),
        arguments(
            "no TLS",
            run(charged),
            run(charged.replace("https", "http")),
            List.of("POST /v1/charges.scheme")),
        arguments(
            "one value for a list",
            run(charge("a[]=1&a[]=2", "k", 200)),
            run(charge("a[]=1,2", "k", 200)),
            List.of("POST /v1/charges.body.a.*")),
        arguments(
            "an empty body for none",
            run(charge("", "k", 200)),
            run(charge("", "k", 200).replace("''", "null")),
            List.of()),
        arguments(
            "a digest on one side",
            run(charge("token=t", "k", 200)),
            run(withDigest("#1")),
            List.of()),
        arguments(
            "no digest from the shadow",
            run(withDigest("#1")),
            run(charge("token=[redacted]", "k", 200)),
            List.of("POST /v1/charges.token_digest")),
        arguments(
            "another token",
            run(withDigest("#2")),
            run(withDigest("#1")),
            List.of("POST /v1/charges.token_digest")),
        arguments(
            "another amount",
            run(charged),
            run(charge("a=1&b=3", "k", 200)),
            List.of("POST /v1/charges.body.b")),
        arguments(
            "a call that legacy did not make", QUIET, run(charged), List.of("POST /v1/charges")),
        arguments(
            "a mail before the call that fails",
            run(refused, charged + "," + MAIL),
            run(MAIL + "," + refused, MAIL + "," + charged),
            List.of("mail")),
        arguments(
            "a retry under a new key",
            run(refused, charged),
            run(charge("a=1&b=2", "other", 503), charged),
            List.of("POST /v1/charges.idempotency_key")),
        arguments(
            "a failure on one side",
            run(charged),
            new Run(true, run(charged).effects(), List.of()),
            List.of("outcome")));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource
  void calls(String name, Run live, Run shadow, List<String> differing) {
    assertThat(add(live, shadow, changes("", "")))
        .isEqualTo(differing.isEmpty() ? Result.MATCHED : Result.MISMATCHED);
    assertThat(named()).isEqualTo(differing);
  }

  @Test
  void ignoreAcceptsOnlyWhatItNames() {
    comparer = ignoring("audit", "invoices.note");
    add(
        QUIET,
        QUIET,
        changes(
            insert("audit", "'id':1") + "," + insert("invoices", "'id':7,'note':'a','total':5"),
            insert("invoices", "'id':900,'note':'b','total':6")));
    assertThat(named()).containsExactly("invoices.total");
  }

  @Test
  void referencesToAGivenIdThatIsIgnoredAreFollowed() {
    comparer = ignoring("invoices.id");
    String rows =
        given(insert("invoices", "'id':%1$s")) + "," + insert("lines", "'id':1,'of':%1$s");

    assertThat(add(QUIET, QUIET, changes(rows.formatted(7), rows.formatted(900))))
        .isEqualTo(Result.MATCHED);
  }

  @Test
  void aColumnThatIsNoLongerIgnoredNeitherDiffersNorMatchesWhereItIsHidden() {
    String live = insert("invoices", "'id':7,'at':'[ignored] 0a','total':5");
    String shadow = insert("invoices", "'id':900,'at':'[ignored] 1b','total':5");

    assertThat(add(QUIET, QUIET, changes(live, shadow))).isEqualTo(Result.CHANGES_UNKNOWN);
    assertThat(comparer.notComparable()).isEqualTo(Map.of(NotComparable.HIDDEN, 1L));
    add(QUIET, QUIET, changes(live, shadow.replace("'total':5", "'total':6")));
    assertThat(named()).containsExactly("invoices.total");
    for (String ignored : List.of("at", "invoices.at", "invoices")) {
      comparer = ignoring(ignored);
      assertThat(add(QUIET, QUIET, changes(live, shadow))).isEqualTo(Result.MATCHED);
    }
  }

  @Test
  void aShadowThatChangesMoreThanCanBeRecordedDiffers() {
    add(
        QUIET,
        QUIET,
        changes(stock(5, 4), stock(5, 4)).replace("'shadow':{", "'shadow':{'cut':true,"));
    assertThat(named()).containsExactly("changes");
  }

  @Test
  void whatCannotBeComparedIsCountedByItsReasonAndNeverMatches() {
    add(QUIET, QUIET, NotComparable.LOCKED.json());
    add(QUIET, QUIET, "{'live':{'changes':[]}}");
    add(QUIET, QUIET, "");
    add(QUIET, QUIET, changes(stock(5, 4), "").replace("'overlapped':false", "'overlapped':true"));

    assertThat(comparer.result().compared()).isZero();
    assertThat(comparer.notComparable())
        .isEqualTo(
            Map.of(
                NotComparable.LOCKED,
                1L,
                NotComparable.NOT_REPORTED,
                2L,
                NotComparable.OVERLAPPED,
                1L));
  }

  private static ChangeComparer ignoring(String... names) {
    Database database = Database.of(Url.parse("sqlite:shop.db"), Path.of(""));
    return new ChangeComparer(
        new CaptureConfig(database, database, null, Set.of(names)),
        EffectsConfig.EXACT,
        ZoneOffset.UTC,
        ZoneOffset.UTC);
  }

  private Result add(Run live, Run shadow, String changes) {
    return comparer.add("m", live, shadow, changes.replace('\'', '"').getBytes(UTF_8));
  }

  private List<String> named() {
    return comparer.result().differences().stream().map(RowResult.Difference::column).toList();
  }

  /** Each argument holds one attempt's effects, and the last attempt succeeds. */
  private static Run run(String... attempts) {
    List<List<String>> all =
        Stream.of(attempts)
            .map(effects -> List.of("[" + effects.replace('\'', '"') + "]"))
            .toList();
    return all.isEmpty()
        ? new Run(false, List.of(), List.of())
        : new Run(false, all.get(all.size() - 1), all.subList(0, all.size() - 1));
  }

  private static String charge(String body, String key, int status) {
    return "{'type':'http','method':'POST','url':'https://pay.test/v1/charges','body':'%s','idempotency_key':'%s','status':%d}"
        .formatted(body, key, status);
  }

  private static String json(String value) {
    return charge("{\\'a\\':" + value + "}", "k", 200);
  }

  private static String as(String scheme) {
    return charge("a=1&b=2", "k", 200)
        .replace("}", ",'credentials':{'authorization':'" + scheme + "'}}");
  }

  private static String changes(String live, String shadow) {
    String side = "{'from':%d,'to':%d,'changes':[%s]}";
    return "{'overlapped':false,'live':%s,'shadow':%s}"
        .formatted(
            side.formatted(LIVE_AT, LIVE_AT + 9000, live),
            side.formatted(SHADOW_AT, SHADOW_AT + 9000, shadow));
  }

  private static String stock(int from, int to) {
    return change("stock", "{'id':1,'qty':" + from + "}", "{'id':1,'qty':" + to + "}");
  }

  private static String insert(String table, String columns) {
    return change(table, "null", "{" + columns + "}");
  }

  private static String given(String insert) {
    return insert.replace("'old'", "'given':['id'],'old'");
  }

  private static String change(String table, String before, String after) {
    return "{'table':'%s','key':['id'],'generated':['id'],'old':%s,'new':%s}"
        .formatted(table, before, after);
  }

  private static String withDigest(String digest) {
    return charge("token=[redacted]", "k", 200).replace("}", ",'token_digest':'" + digest + "'}");
  }

  private static String event(String id) {
    return "{'table':'events','key':['id','day'],'generated':[],'old':null,'new':{'id':'%s','day':1}}"
        .formatted(id);
  }
}
