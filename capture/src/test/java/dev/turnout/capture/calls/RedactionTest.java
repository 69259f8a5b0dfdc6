package dev.turnout.capture.calls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.common.Json;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.TestJson;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RedactionTest {
  private static final String AUTHORIZATION = "Basic c2hvcDpodW50ZXIy";
  private static final Map<String, List<String>> HEADERS =
      Map.of("Authorization", List.of(AUTHORIZATION));

  /** Each line is a text, and after an arrow what is kept of it, if that is anything else. */
  static Stream<String> texts() {
    return """
        https://shop:hunter2@pay.test/v1?page=2 -> https://pay.test/v1?page=2
        https://maps.test/?key=abc&q=key -> https://maps.test/?key=[redacted]&q=key
        https://hooks.slack.com/services/T0/B0/abc -> https://hooks.slack.com/services/[redacted]
        https://chat.test/bot12:a-b/send -> https://chat.test/bot[redacted]/send
        user%5Bpassword%5D=a%26b&note=x -> user%5Bpassword%5D=[redacted]&note=x
        token=tok_visa&amount=5 -> token=[redacted]&amount=5
        {"clientSecret" : "a\\"b", "cvc":123,"n":1} -> {"clientSecret" : "[redacted]", "cvc":"[redacted]","n":1}
        {"inner":"{\\"api_key\\":\\"abc\\"}"} -> {"inner":"{\\"api_key\\":\\"[redacted]\\"}"}
        {"token":"a\\/b\\u00e9"} -> {"token":"[redacted]"}
        <ns:Password type="text">abc</ns:Password><n>1</n> -> <ns:Password type="text">[redacted]</ns:Password><n>1</n>
        {"password_confirmation":"a","Authorization":["Basic b"]} -> {"password_confirmation":"[redacted]","Authorization":["[redacted]"]}
        {"access_token":{"value":"a"},"authorization":{"id":"b"}} -> {"access_token":{"value":"[redacted]"},"authorization":{"id":"b"}}
        <Password><![CDATA[a<b]]></Password> -> <Password>[redacted]</Password>
        <login password="a b" user="c"/> -> <login password="[redacted]" user="c"/>
        payload=%7B%22api_key%22%3A%22a%22%7D&n=1 -> payload=%7B%22api_key%22%3A%22[redacted]%22%7D&n=1
        next=%2F%3Faccess_token%3Da%26n%3D1 -> next=%2F%3Faccess_token%3D[redacted]%26n%3D1
        {"url":"https:\\/\\/u:a@x.test\\/"} -> {"url":"https:\\/\\/x.test\\/"}
        {"url":"/?secret=", "n":"a b"} -> {"url":"/?secret=[redacted]", "n":"a b"}
        {"query":"login(password:\\"a\\")"} -> {"query":"login(password:\\"[redacted]\\")"}
        card[number]=4242&number=7 -> card[number]=[redacted]&number=7
        {"card":{"exp":1,"number":"4242"},"number":7} -> {"card":{"exp":1,"number":"[redacted]"},"number":7}
        {"api_key":["a", "b"],"n":["c"]} -> {"api_key":["[redacted]"],"n":["c"]}
        {"pin":1.5,"token":""} -> {"pin":"[redacted]","token":"[redacted]"}
        <u>%3Ftoken%3Da</u><n>1</n> -> <u>%3Ftoken%3D[redacted]</u><n>1</n>
        {"a":"\\"%3Ftoken%3Db\\""} -> {"a":"\\"%3Ftoken%3D[redacted]\\""}
        {"hint":"add token=","id":7} -> {"hint":"add token=[redacted]","id":7}
        {"authorization":{"value":10.50},"signature":[1.5,2]}
        {"device_token":"d7"}
        sent eyJhbGc.eyJzdWI.c2ln and sk_live_abc -> sent [redacted] and [redacted]
        {"echo":"Basic c2hvcDpodW50ZXIy"} -> {"echo":"Basic [redacted]"}
        {"card_token":"tok_1","pageToken":"p2","shipping":"Zoe","monkey":"x"}
        amount=1990&passengers=2&secretary=Ann
        """
        .lines();
  }

  private static HttpCall call(String text) {
    return HttpCall.request(
        "post", "https://pay.test/", HEADERS, text.getBytes(UTF_8), new Redaction(HEADERS));
  }

  @ParameterizedTest
  @MethodSource("texts")
  void credentialsGoAndDataStays(String line) {
    String[] parts = line.split(" -> ");
    assertThat(call(parts[0]).body()).isEqualTo(parts[parts.length - 1]);
  }

  @Test
  void thePhpHookReportsEachCallAsTheLibraryDoes() {
    List<String> texts = texts().map(line -> line.split(" -> ")[0]).toList();
    List<String> arguments = new ArrayList<>(texts);
    arguments.add(0, AUTHORIZATION);
    JsonNode ofPhp =
        php(
            """
        echo json_encode(array_map(
            fn ($text) => (new App\\Turnout\\Call('post', 'https://pay.test/', ['Authorization' => [$argv[2]]], $text))->effect(),
            array_slice($argv, 3)));
        """,
            arguments);

    assertThat(ofPhp)
        .containsExactlyElementsOf(
            texts.stream().map(text -> call(text).asEffect().put("status", 0)).toList());
  }

  @Test
  void aTokenInAQueryThatTheClientAddsLaterIsComparedToo() {
    String url = "https://pay.test/?token=tok_visa";
    JsonNode ofPhp =
        php(
            """
        $call = new App\\Turnout\\Call('get', '/', [], '');
        $call->sentTo($argv[2]);
        echo json_encode($call->effect());
        """,
            List.of(url));

    assertThat(ofPhp)
        .isEqualTo(
            HttpCall.request("get", url, Map.of(), new byte[0], new Redaction(Map.of()))
                .asEffect()
                .put("status", 0));
  }

  private static JsonNode php(String code, List<String> arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                "php",
                "-r",
                "require \"$argv[1]/Redaction.php\"; require \"$argv[1]/Call.php\"; " + code,
                Path.of(System.getProperty("turnout.root"), "integrations", "php").toString()));
    command.addAll(arguments);
    return TestJson.parse(Command.run(new ProcessBuilder(command)).assertExit(0).out());
  }

  @Test
  void onlyTheKindOfACredentialIsKept() {
    Map<String, List<String>> headers =
        Map.of(
            "Authorization", List.of("Bearer s3cret"),
            "X-Api-Key", List.of("s3cret value"),
            "X-Session-Id", List.of("s"),
            "X-Partition-Key", List.of("p"),
            "X-Author", List.of("Ann"),
            "X-Amz-Security-Token", List.of("t"),
            "Cookie", List.of("id=1"),
            "Proxy-Authorization", List.of("Basic abc"),
            "Idempotency-Key", List.of("k"));
    JsonNode ofJava =
        HttpCall.request("get", "/", headers, new byte[0], new Redaction(headers))
            .asEffect()
            .path("credentials");

    assertThat(ofJava)
        .hasToString("{\"authorization\":\"bearer\",\"x-api-key\":\"present\"}")
        .isEqualTo(
            php(
                    "echo json_encode((new App\\Turnout\\Call('get', '/', json_decode($argv[2], true), ''))->effect());",
                    List.of(Json.write(headers)))
                .path("credentials"));
  }

  @Test
  void twoCardsUnderTheNameTokenStillDiffer() {
    assertThat(call("token=tok_visa").tokenDigest())
        .isEqualTo(call("{\"token\":\"tok_visa\"}").tokenDigest())
        .isNotEqualTo(call("token=tok_amex").tokenDigest());
    assertThat(call("{\"token\":\"\"}").tokenDigest()).isNotNull();
  }

  @Test
  void anAnswerLosesItsCookies() {
    HttpCall answered =
        new Redaction(HEADERS)
            .answer(
                call(""),
                200,
                Map.of(
                    "Set-Cookie",
                    List.of("id=1"),
                    "Content-Length",
                    List.of("9"),
                    "Location",
                    List.of("/a?access_token=b")),
                "{\"refresh_token\":\"r\"}".getBytes(UTF_8));

    assertThat(answered.headers())
        .isEqualTo(Map.of("location", List.of("/a?access_token=[redacted]")));
    assertThat(answered.answer()).asString(UTF_8).isEqualTo("{\"refresh_token\":\"[redacted]\"}");
  }

  @Test
  void aMarkStandsOnlyForItsOwnPartOfAText() {
    assertThat(Redaction.mayEqual("a=[redacted]&n=1", "a=xyz&n=1")).isTrue();
    assertThat(Redaction.mayEqual("a=[redacted]&n=1", "a=xyz&n=2")).isFalse();
  }
}
