package dev.turnout.brokers.sqs.client;

import dev.turnout.brokers.QueueRef;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses and validates a queue reference, which is either a name or a URL. */
public final class SqsQueueNames {
  private static final String FIFO = ".fifo";
  private static final int MOST_CHARACTERS = 80;
  private static final Pattern NAME = Pattern.compile("[\\w-]+(\\.fifo)?");
  private static final Pattern AWS_URL =
      Pattern.compile("https?://sqs\\.([a-z0-9-]+)\\.amazonaws\\.com");

  private static final Pattern AWS_HOST = Pattern.compile("https?://[^/]*\\.(amazonaws\\.|aws/)");

  private SqsQueueNames() {}

  static boolean isUrl(QueueRef queue) {
    return queue.name().startsWith("https://") || queue.name().startsWith("http://");
  }

  /** The queue's name, taken from its URL if it is given as one. */
  public static String bare(QueueRef queue) {
    return isUrl(queue) ? queue.name().substring(queue.name().lastIndexOf('/') + 1) : queue.name();
  }

  /** SQS demands this suffix of every FIFO queue and forbids it on others. */
  public static boolean isFifo(QueueRef queue) {
    return queue.name().endsWith(FIFO);
  }

  /** Whether it is a URL on some other server. Calls go to the endpoint, whatever a URL says. */
  public static boolean isOutsideAws(QueueRef queue) {
    return isUrl(queue) && !AWS_HOST.matcher(queue.name()).lookingAt();
  }

  /** Why the name is invalid in that region, with the fix; null if it is valid. */
  public static @Nullable String problem(QueueRef queue, String region) {
    String name = bare(queue);
    Matcher url = AWS_URL.matcher(queue.name());
    if (url.lookingAt() && !url.group(1).equals(region)) {
      return "names a queue in " + url.group(1) + ", but the broker's region is " + region;
    }
    if (name.startsWith("arn:")) {
      return "names an ARN; write the queue's name or URL";
    }
    if (name.isEmpty() || name.length() > MOST_CHARACTERS) {
      return "needs a queue name of 1 to " + MOST_CHARACTERS + " characters";
    }
    if (!NAME.matcher(name).matches()) {
      String stem = name.replaceFirst("\\.fifo$", "").replaceAll("[^\\w-]", "-");
      return "names the queue %s, but SQS allows only letters, digits, - and _; write %s"
          .formatted(name, isFifo(queue) ? stem + FIFO : stem);
    }
    return null;
  }
}
