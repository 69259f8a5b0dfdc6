package dev.turnout.app.admin;

import dev.turnout.brokers.BrokerException;
import dev.turnout.comparator.ReportJson;
import dev.turnout.store.StoreException;
import io.vertx.ext.web.RoutingContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes HTTP responses, and turns failures into error responses. */
public final class HttpReplies {
  private static final Logger LOG = LoggerFactory.getLogger(HttpReplies.class);

  private record Problem(String error) {}

  private HttpReplies() {}

  public static void json(RoutingContext call, int status, Record body) {
    send(call, status, "application/json", ReportJson.write(body));
  }

  public static void send(RoutingContext call, int status, String type, String body) {
    call.response().setStatusCode(status).putHeader("Content-Type", type).end(body);
  }

  static void refuse(RoutingContext call, int status, String sentence) {
    if (HtmlPages.isWantedBy(call)) {
      HtmlPages.refuse(call, status, sentence);
    } else {
      json(call, status, new Problem(sentence));
    }
  }

  /** Only messages that are written for users leave the process: others may hold a secret. */
  static void failed(RoutingContext call) {
    Throwable cause = call.failure();
    int status = call.statusCode();
    if (call.response().headWritten() || call.response().closed()) {
      call.response().reset();
    } else if (cause instanceof HttpRefusal refusal) {
      refuse(call, refusal.status, String.valueOf(cause.getMessage()));
    } else if (cause instanceof StoreException || cause instanceof BrokerException) {
      refuse(call, 503, String.valueOf(cause.getMessage()));
    } else if (status == 413) {
      refuse(call, 413, "The body is over " + (ApiRoutes.bodyLimit(call) >> 10) + " KiB.");
    } else if (status < 500) {
      refuse(call, status, "The request is malformed.");
    } else {
      LOG.error("An HTTP request failed", cause);
      refuse(call, 500, "The request failed; see Turnout's log.");
    }
  }
}
