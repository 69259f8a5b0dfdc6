package dev.turnout.comparator;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.render.Answer;
import dev.turnout.comparator.render.CodeSpans;
import dev.turnout.comparator.report.Report;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.situation.Situation;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Posts messages to a Slack-compatible webhook. Its URL is a secret, and is never logged. */
public final class Webhook {
  private static final Logger LOG = LoggerFactory.getLogger(Webhook.class);
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

  private static final Pattern MARKUP =
      Pattern.compile("@|:(?=//)|](?=\\()|(?<=www)(?=\\.)|[*~`]|(?<![\\p{L}\\d])_");

  private record Payload(String text) {}

  private Webhook() {}

  static boolean post(URI address, Report report) {
    return post(address, new Payload(text(report)));
  }

  /**
   * Returns false if the post failed and should be retried.
   *
   * @param payload has a {@code text} field, with all users' text escaped by {@link #plain}
   */
  public static boolean post(URI address, Record payload) {
    HttpRequest request =
        HttpRequest.newBuilder(address)
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(ReportJson.write(payload)))
            .build();
    HttpClient client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(TIMEOUT)
            .build();
    CompletableFuture<HttpResponse<Void>> response =
        client.sendAsync(request, HttpResponse.BodyHandlers.discarding());
    try {
      int status = response.get(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS).statusCode();
      if (status >= 300) {
        LOG.warn("The webhook answered {}.", status);
      }
      return status != 429 && status < 500;
    } catch (ExecutionException | TimeoutException e) {
      LOG.warn("The webhook did not answer; trying again later.");
      return false;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    } finally {
      response.cancel(true);
    }
  }

  private static String text(Report report) {
    StringBuilder text =
        new StringBuilder(
            "Turnout report of %s (%s)"
                .formatted(
                    report.to().atZone(report.zone()).toLocalDate(),
                    plain(ReportText.zone(report.zone()))));
    report
        .routes()
        .forEach(
            (name, route) -> {
              Situation situation = requireNonNull(report.situations().get(name));
              text.append(
                  "\n*%s*: %s. Verdict: %s. %s"
                      .formatted(
                          plain(name),
                          plain(situation.headline()),
                          route.verdict().label(),
                          plain(route.summary())));
              for (Answer answer : Answer.of(situation)) {
                text.append("\n• ").append(answer.question()).append(':');
                answer.sentences().forEach(one -> text.append(' ').append(sentence(one)));
              }
            });
    return text.toString();
  }

  private static String sentence(String text) {
    return CodeSpans.render(text, Webhook::plain, code -> "`" + plain(code) + "`");
  }

  /**
   * Escapes text for Slack, which reads angle brackets as mentions and links. Its other markup, and
   * that of compatible services, has no escape, so an invisible word joiner breaks it up.
   */
  public static String plain(String text) {
    return MARKUP
        .matcher(text)
        .replaceAll("\u2060$0\u2060")
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replaceAll("\\p{Cc}", " ");
  }
}
