package dev.turnout.worker.database;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Identifies a job across deliveries. {@code integrations/php/Once.php} computes the same.
 *
 * @param handler the worker's name and the job type
 */
public record JobIdentity(String messageId, String handler) {
  private static final int COLUMN_BYTES = 255;

  public static JobIdentity of(String messageId, String worker, @Nullable String jobType) {
    return new JobIdentity(fit(messageId), fit(worker + ":" + requireNonNullElse(jobType, "")));
  }

  public String idempotencyKey(String purpose) {
    return sha256((handler + "\n" + messageId + "\n" + purpose).getBytes(UTF_8));
  }

  /** Hashes text that is too long, as cutting could merge ids, or has a NUL, for PostgreSQL. */
  private static String fit(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return bytes.length > COLUMN_BYTES || text.contains("\0") ? sha256(bytes) : text;
  }

  static String sha256(byte[] bytes) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
