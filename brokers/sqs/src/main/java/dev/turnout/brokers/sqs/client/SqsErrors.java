package dev.turnout.brokers.sqs.client;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.routing.SendResult;
import java.io.InterruptedIOException;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.ApiCallTimeoutException;
import software.amazon.awssdk.services.sqs.model.BatchResultErrorEntry;
import software.amazon.awssdk.services.sqs.model.QueueDoesNotExistException;

/**
 * Turns the AWS SDK's errors into our exceptions and send results. Only their codes are passed on,
 * since the text can quote a message's body, or the signed request with its session token.
 */
public final class SqsErrors {
  private static final Set<String> ABOUT_THE_MESSAGE =
      Set.of(
          "BatchRequestTooLong",
          "InvalidAttributeName",
          "InvalidAttributeValue",
          "InvalidMessageContents",
          "InvalidParameterValue",
          "MissingParameter");
  private static final int FORBIDDEN = 403;
  private static final int TOO_LARGE = 413;

  private SqsErrors() {}

  public static boolean isThrottling(Throwable failure) {
    return failure instanceof AwsServiceException reply
        && (reply.isThrottlingException() || code(reply).contains("Throttl"));
  }

  public static boolean isTimeout(Throwable failure) {
    return failure instanceof ApiCallTimeoutException
        || failure.getCause() instanceof InterruptedIOException;
  }

  public static boolean isMissing(Throwable failure) {
    return failure instanceof QueueDoesNotExistException
        || (failure instanceof AwsServiceException reply && code(reply).equals("NonExistentQueue"));
  }

  public static boolean isDenied(Throwable failure) {
    return failure instanceof AwsServiceException reply
        && !isThrottling(reply)
        && !code(reply).equals("OverLimit") // too many in flight, yet a 403
        && (reply.statusCode() == FORBIDDEN || code(reply).contains("AccessDenied"));
  }

  /** Whether KMS refuses the queue's key. A plain AccessDenied names KMS only in its text. */
  static boolean isAboutKey(Throwable failure) {
    return failure instanceof AwsServiceException reply
        && !isThrottling(reply)
        && (code(reply).regionMatches(/* ignoreCase= */ true, 0, "kms", 0, 3)
            || (isDenied(reply) && String.valueOf(reply.getMessage()).contains("kms:")));
  }

  /** The result for each entry of a send that failed as a whole. */
  public static SendResult ofCall(RuntimeException failure) {
    String reason = reason(failure);
    if (!(failure instanceof AwsServiceException reply)) {
      return new SendResult.Unknown(reason);
    }
    if (reply.statusCode() == TOO_LARGE || ABOUT_THE_MESSAGE.contains(code(reply))) {
      return new SendResult.Unfit(reason);
    }
    return reply.statusCode() / 100 == 4 || isThrottling(reply)
        ? new SendResult.Refused(reason)
        : new SendResult.Unknown(reason);
  }

  /** The result for one failed entry. A sender's fault such as a disabled key can be retried. */
  public static SendResult ofEntry(BatchResultErrorEntry entry) {
    String code = shorten(entry.code());
    String reason = "SQS answered " + code;
    if (!Boolean.TRUE.equals(entry.senderFault())) {
      return code.contains("Throttl")
          ? new SendResult.Refused(reason)
          : new SendResult.Unknown(reason);
    }
    return ABOUT_THE_MESSAGE.contains(code)
        ? new SendResult.Unfit(reason)
        : new SendResult.Refused(reason);
  }

  /**
   * Turns a failed call into a sentence.
   *
   * @param action as an IAM policy names it
   */
  public static BrokerException of(String action, QueueRef queue, RuntimeException failure) {
    String sentence =
        "The call sqs:%s for %s failed: %s."
            .formatted(action, SqsQueueNames.bare(queue), reason(failure));
    // Bad credentials get a 403 as well, with another code.
    if (failure instanceof AwsServiceException reply && code(reply).contains("AccessDenied")) {
      return BrokerException.denied(sentence, null);
    }
    if (isDenied(failure) || isAboutKey(failure) || lacksCredentials(failure)) {
      return BrokerException.needsOperator(sentence, null);
    }
    return new BrokerException(sentence, failure instanceof AwsServiceException ? null : failure);
  }

  static String reason(Throwable failure) {
    if (isMissing(failure)) {
      return "the queue does not exist";
    }
    if (failure instanceof AwsServiceException reply && isAboutKey(reply)) {
      return "SQS answered "
          + code(reply)
          + "; check that the queue's KMS key is enabled, and allow kms:Decrypt and"
          + " kms:GenerateDataKey on it";
    }
    if (failure instanceof AwsServiceException reply) {
      return "SQS answered "
          + code(reply)
          + (isDenied(reply) ? "; check the AWS credentials and their policy" : "");
    }
    if (lacksCredentials(failure)) {
      return "no AWS credentials were found; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY,"
          + " or use a profile or a role";
    }
    Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
    return "no valid answer came from SQS (" + cause.getMessage() + ")";
  }

  /** Matches the text, because the SDK has no exception type for this. */
  private static boolean lacksCredentials(Throwable failure) {
    return String.valueOf(failure.getMessage()).startsWith("Unable to load credentials");
  }

  private static String code(AwsServiceException reply) {
    String code = reply.awsErrorDetails() == null ? null : reply.awsErrorDetails().errorCode();
    return code == null ? "HTTP " + reply.statusCode() : shorten(code);
  }

  private static String shorten(@Nullable String code) {
    return String.valueOf(code).replace("AWS.SimpleQueueService.", "");
  }
}
