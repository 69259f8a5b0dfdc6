package dev.turnout.brokers.kafka.client;

import dev.turnout.brokers.BrokerException;
import dev.turnout.common.Causes;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidTimestampException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.apache.kafka.common.errors.UnsupportedVersionException;

/** Turns the Kafka client's exceptions into ours, marking those that need an operator. */
public final class KafkaErrors {
  private static final Pattern MISSING_CLASS =
      Pattern.compile("Class \\S+ could not be found|No LoginModule found");

  private static final Pattern NEW_IN_3_0 =
      Pattern.compile("(DESCRIBE|LIST)_TRANSACTIONS|DESCRIBE_PRODUCERS");

  private KafkaErrors() {}

  /**
   * @param action completes "Kafka could not ..."
   */
  public static BrokerException of(String action, Throwable failure) {

    String start = "Kafka could not " + action + ": ";
    for (Throwable cause : Causes.of(failure)) {
      String text = reason(cause);
      if (cause instanceof BrokerException ours) {
        return ours;
      } else if (cause instanceof IllegalArgumentException && text.contains("JAAS")) {
        // The parser quotes what it stumbled on, which may be the password.
        return BrokerException.needsOperator(
            start + "sasl.jaas.config is missing or not a valid JAAS entry.", null);
      } else if (MISSING_CLASS.matcher(text).find()) {
        return BrokerException.needsOperator(start + withPluginAdvice(text) + ".", failure);
      } else if (cause instanceof UnsupportedVersionException && NEW_IN_3_0.matcher(text).find()) {
        return new BrokerException(start + text + "; Turnout needs Kafka 3.0 or later.", failure);
      } else if (cause instanceof TransactionalIdAuthorizationException) {
        return BrokerException.needsOperator(
            start + "allow Write on the transactional ids that start with `transaction_prefix`.",
            failure);
      } else if (cause instanceof SslAuthenticationException) {
        return BrokerException.needsOperator(
            start + "the TLS handshake failed (" + reason(Causes.root(failure)) + ").", failure);
      } else if (cause instanceof AuthenticationException
          || cause instanceof AuthorizationException
          || cause instanceof NumberFormatException
          || cause instanceof NoSuchFileException
          || (cause instanceof ConfigException && !text.contains("No resolvable"))) {
        return BrokerException.needsOperator(start + text + ".", failure);
      }
    }
    return new BrokerException(start + reason(Causes.root(failure)) + ".", failure);
  }

  static String withPluginAdvice(String problem) {
    return MISSING_CLASS.matcher(problem).find()
        ? problem.replaceFirst("\\.$", "")
            + "; add its jar to TURNOUT_CLASSPATH, or to a worker's dependencies"
        : problem;
  }

  /** A problem that retrying cannot fix, found by Turnout and not by the client. */
  public static BrokerException operatorError(String sentence) {
    return BrokerException.needsOperator(sentence, null);
  }

  /** Whether the record itself may be at fault, not its topic or the cluster. */
  public static boolean isAboutRecord(Exception failure) {
    return failure instanceof RecordTooLargeException
        || failure instanceof RecordBatchTooLargeException
        || failure instanceof InvalidRecordException
        || failure instanceof InvalidTimestampException;
  }

  /** The cause as a clause for a longer sentence, with no full stop. */
  public static String reason(Throwable cause) {
    if (cause instanceof TimeoutException) {
      return "no answer came in time";
    }
    if (cause instanceof NoSuchFileException missing) {
      return "the file " + missing.getFile() + " does not exist";
    }
    return Objects.requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName())
        .replaceFirst("[.\\s]+$", "");
  }
}
