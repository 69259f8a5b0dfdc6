package dev.turnout.app.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.config.EndpointConfig;
import dev.turnout.messages.Job;
import dev.turnout.messages.Message;
import dev.turnout.messages.PayloadReader;
import dev.turnout.messages.Side;
import dev.turnout.messages.formats.HorizonJob;
import dev.turnout.worker.database.JobIdentity;
import dev.turnout.worker.scheduling.ClaimedJob;
import io.opentelemetry.api.trace.TraceId;
import io.vertx.core.MultiMap;
import io.vertx.core.http.HttpHeaders;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Base64;
import java.util.HexFormat;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** The request for one attempt: a CloudEvent in binary mode, signed as in Standard Webhooks. */
record JobRequest(MultiMap headers, byte[] body, String traceId) {
  static final String SIDE_HEADER = "Turnout-Side";

  private static final Pattern TRACEPARENT =
      Pattern.compile("00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}");
  private static final Pattern TRACESTATE = Pattern.compile("[ -~]{1,512}");
  private static final String FORM = "application/x-www-form-urlencoded";
  private static final String HMAC = "HmacSHA256";

  static JobRequest of(
      String route,
      Side side,
      EndpointConfig endpoint,
      ClaimedJob claimed,
      PayloadReader.Payload payload,
      @Nullable String deletedKey,
      Supplier<String> madeUpId) {
    Job job = claimed.job;
    // A shadow rewinds by this id, and a live endpoint shares it with PHP's Once.
    String lastingId =
        side == Side.SHADOW ? job.id() : HorizonJob.ownId(job.id(), claimed.claim.message());
    if (lastingId == null && claimed.claim.permanentId() != null) {
      lastingId = endpoint.spec().queue().name() + "/" + claimed.claim.permanentId();
    }
    // Equal bodies may be different jobs, so no id is made from the body.
    String id = lastingId == null ? madeUpId.get() : lastingId;
    // A shadow's key differs, or an endpoint that serves both could skip the live job as a repeat.
    String key =
        JobIdentity.of(id, route, job.type())
            .idempotencyKey(side == Side.SHADOW ? "shadow" : "live");
    String given = payload.traceparent();
    boolean traced = given != null && TRACEPARENT.matcher(given).matches();
    String traceparent = traced ? requireNonNull(given) : newTrace();

    MultiMap headers =
        HttpHeaders.headers()
            .add("User-Agent", "turnout")
            .add("ce-specversion", "1.0")
            .add("ce-source", "/turnout/" + encoded(route))
            .add("ce-id", encoded(id))
            .add("ce-type", encoded(requireNonNullElse(job.type(), "turnout.job")))
            .add(SIDE_HEADER, side.label())
            .add("Turnout-Attempt", Integer.toString(claimed.attempt()))
            .add("traceparent", traceparent);
    Message message = claimed.claim.message();
    byte[] body = message.isTombstone() ? deletion(message, deletedKey) : payload.json();
    if (message.isTombstone()) {
      headers.add("Turnout-Tombstone", "true");
    }
    headers.add("Content-Type", message.isTombstone() ? FORM : "application/json");
    if (claimed.key != null) {
      headers.add("ce-partitionkey", encoded(claimed.key));
    }
    if (lastingId != null) {
      headers.add("Idempotency-Key", key);
    }
    String state = traced ? message.content().header("tracestate") : null;
    if (state != null && TRACESTATE.matcher(state).matches()) {
      headers.add("tracestate", state.strip());
    }
    if (endpoint.secret() != null) {
      sign(headers, endpoint.secret(), key, body);
    }
    return new JobRequest(headers, body, traceparent.substring(3, 35));
  }

  /**
   * The key is in the body, which the signature covers. That is not JSON, which many decoders would
   * read as a job whose fields are all zero.
   */
  private static byte[] deletion(Message tombstone, @Nullable String key) {
    byte[] bytes = tombstone.recordKey();
    if (bytes == null) {
      return new byte[0];
    }
    return "deleted_key=%s&deleted_key_base64=%s"
        .formatted(
            URLEncoder.encode(requireNonNullElse(key, ""), UTF_8),
            URLEncoder.encode(Base64.getEncoder().encodeToString(bytes), UTF_8))
        .getBytes(UTF_8);
  }

  private static String newTrace() {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    return "00-"
        + TraceId.fromLongs(random.nextLong(), random.nextLong())
        + "-"
        + HexFormat.of().toHexDigits(random.nextLong())
        + "-01";
  }

  /** CloudEvents escapes space, quote, percent and all that is not printable ASCII. */
  private static String encoded(String text) {
    StringBuilder encoded = new StringBuilder(text.length());
    for (byte one : text.getBytes(UTF_8)) {
      if (one > ' ' && one < 0x7F && one != '"' && one != '%') {
        encoded.append((char) one);
      } else {
        encoded.append('%').append(HexFormat.of().withUpperCase().toHexDigits(one));
      }
    }
    return encoded.toString();
  }

  private static void sign(MultiMap headers, String secret, String id, byte[] body) {
    String time = Long.toString(Instant.now().getEpochSecond());
    try {
      Mac mac = Mac.getInstance(HMAC);
      mac.init(new SecretKeySpec(Base64.getDecoder().decode(secret), HMAC));
      mac.update((id + "." + time + ".").getBytes(UTF_8));
      headers
          .add("webhook-id", id)
          .add("webhook-timestamp", time)
          .add("webhook-signature", "v1," + Base64.getEncoder().encodeToString(mac.doFinal(body)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }
}
