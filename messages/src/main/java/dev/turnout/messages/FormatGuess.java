package dev.turnout.messages;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.turnout.messages.encoding.BodyDecoder;
import dev.turnout.messages.encoding.UnreadableException;
import java.util.ArrayDeque;
import java.util.Base64;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A queue's format and likely keys, guessed from one sample message. {@link JobReader} has read
 * each suggested key from the sample.
 *
 * @param keys paths that look like business keys, the likeliest first
 */
public record FormatGuess(Format format, List<Locator> keys) {
  private static final Pattern WORD = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_-]{0,63}");
  private static final Pattern BASE64 = Pattern.compile("[A-Za-z0-9+/\\\\]{24,}");
  private static final Pattern KEY_NAME =
      Pattern.compile("(?i:(.*[_-])?(uu)?id|.*[_-](number|no|ref|key))|.*[a-z](Id|ID|Uuid|Number)");
  private static final Pattern TECHNICAL_ID =
      Pattern.compile(
          "(?i)(message|msg|trace|span|request|correlation|event|batch|job|unique)_?id");
  private static final Set<String> ENVELOPES = Set.of("payload", "stamps");
  private static final Set<String> FRAMEWORK_FIELDS =
      Set.of("maxTries", "commandName", "stamps", "retries", "jid");
  private static final int MOST_WORDS = 100_000;
  private static final int MOST_STEPS = 4;
  private static final long MOST_BYTES_READ = 200 << 20;

  /** Empty when no format can read the sample. Keys named like the queue are ranked first. */
  public static Optional<FormatGuess> of(Message sample, String queue) {
    Set<String> words = new LinkedHashSet<>(List.of("args", "0"));
    collect(sample.content().body(), 2, words);
    return Stream.of(
            Format.LARAVEL, Format.SYMFONY, Format.CELERY, Format.SIDEKIQ, Format.JSON, Format.PHP)
        .filter(format -> fits(format, sample, words))
        .findFirst()
        .map(format -> new FormatGuess(format, keys(format, sample, words, subjectOf(queue))));
  }

  /** What a queue's messages are about: {@code order} for {@code orders.paid}. */
  public static String subjectOf(String queue) {
    Matcher word = Pattern.compile("\\p{L}+").matcher(queue.substring(queue.lastIndexOf('/') + 1));
    return word.find()
        ? word.group()
            .toLowerCase(Locale.ROOT)
            .replaceFirst("ies$", "y")
            .replaceFirst("(?<=[^s])s$", "")
        : "order";
  }

  /** A plain message may also have `job` or `task`, so a framework needs a second typical field. */
  private static boolean fits(Format format, Message sample, Set<String> words) {
    Job job = read(format, sample, List.of("no such field"));
    Reason obstacle = requireNonNull(job.obstacle());
    return (obstacle == Reason.KEY_MISSING || obstacle.needsFramework())
        && switch (format) {
          case LARAVEL -> words.contains("maxTries") || words.contains("commandName");
          case SYMFONY -> words.contains("stamps") || String.valueOf(job.type()).contains("\\");
          case CELERY ->
              sample.header("task") != null || (words.contains("retries") && job.id() != null);
          case SIDEKIQ -> job.id() != null && words.contains("jid");
          case JSON, PHP -> true;
        };
  }

  private static List<Locator> keys(
      Format format, Message sample, Set<String> words, String subject) {
    boolean framework = format != Format.JSON && format != Format.PHP;
    // A framework reaches one field by several paths, and the shortest comes first.
    Map<List<String>, List<String>> found = new LinkedHashMap<>();
    Deque<List<String>> parents = new ArrayDeque<>(List.of(List.of()));
    long reads = MOST_BYTES_READ / Math.max(2048, sample.body().length);
    while (!parents.isEmpty()) {
      List<String> parent = parents.remove();
      for (String word : words) {
        if (--reads < 0 || (framework && parent.isEmpty() && ENVELOPES.contains(word))) {
          continue;
        }
        List<String> path = Stream.concat(parent.stream(), Stream.of(word)).toList();
        Job job = read(format, sample, path);
        Reason obstacle = job.obstacle();
        if (job.key() != null) {
          if (job.key().startsWith("{") && path.size() < MOST_STEPS) {
            parents.add(path);
          } else if (looksLikeAKey(path)) {
            found.putIfAbsent(List.of(word, job.key()), path);
          }
        } else if (obstacle == Reason.KEY_NOT_SCALAR
            ? path.size() < MOST_STEPS
            // For a job that needs its framework, the reason hides whether this is a container.
            : parent.isEmpty() && requireNonNull(obstacle).needsFramework()) {
          parents.add(path);
        }
      }
    }
    return found.values().stream()
        .sorted(Comparator.comparingInt(path -> rank(path, subject)))
        .<Locator>map(Locator.Field::new)
        .toList();
  }

  private static boolean looksLikeAKey(List<String> path) {
    String last = path.get(path.size() - 1);
    return path.equals(List.of("args", "0"))
        || (KEY_NAME.matcher(last).matches() && !TECHNICAL_ID.matcher(last).matches());
  }

  /** Lower is likelier. A bare {@code id} comes last, as it is often the message's own id. */
  private static int rank(List<String> path, String subject) {
    String dotted = String.join(".", path).toLowerCase(Locale.ROOT);
    if (dotted.matches("(.*\\.)?" + Pattern.quote(subject) + "[._-]?id")) {
      return 0;
    }
    return dotted.contains(subject) ? 1 : dotted.matches("(uu)?id") ? 3 : 2;
  }

  private static Job read(Format format, Message sample, List<String> path) {
    return new JobReader(
            new JobLayout(format, List.of(new Locator.Field(path)), Map.of(), null, null))
        .read(sample);
  }

  /** Every word that could be a field's name, also inside what is compressed or in base64. */
  private static void collect(byte[] body, int depth, Set<String> words) {
    String text;
    try {
      text = new String(BodyDecoder.unpack(body), UTF_8).replace("\\u0000", " ");
    } catch (UnreadableException notPacked) {
      return;
    }
    WORD.matcher(BASE64.matcher(text).replaceAll(run -> run.group().length() > 64 ? " " : "$0"))
        .results()
        .map(MatchResult::group)
        .filter(word -> words.size() < MOST_WORDS || FRAMEWORK_FIELDS.contains(word))
        .forEach(words::add);
    if (depth > 0) {
      for (Matcher run = BASE64.matcher(text); run.find(); ) {
        String digits = run.group().replace("\\", "");
        // One digit left over cannot be a byte.
        int length = digits.length() - (digits.length() % 4 == 1 ? 1 : 0);
        collect(Base64.getDecoder().decode(digits.substring(0, length)), depth - 1, words);
      }
    }
  }
}
