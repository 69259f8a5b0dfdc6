package dev.turnout.brokers.redis.intake;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.redis.RedisSettings;
import dev.turnout.brokers.redis.client.LuaScript;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.common.Stopwatch;
import dev.turnout.messages.Format;
import dev.turnout.messages.formats.HorizonJob;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells Laravel Horizon how a live job ended, as its own workers do. Its dashboard would otherwise
 * keep showing the job as pending. A failure here never affects the job.
 */
public final class HorizonRecords implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(HorizonRecords.class);
  private static final LuaScript END = LuaScript.of("horizon-end");
  private static final Pattern LARAVELS_PREFIX = Pattern.compile("(.+)[_-]database[_-](queues:)?");
  private static final Duration AFTER_FAILURE = Duration.ofMinutes(1);

  private static final List<String> INDEXES =
      Stream.of("recent", "pending", "completed", "silenced", "failed", "recent_failed")
          .map(kind -> kind + "_jobs")
          .toList();

  private final @Nullable String prefix;
  private final WorkerSpec spec;
  private final RedisConnection connection;
  private final Stopwatch sinceFailed = new Stopwatch();
  private boolean warnedOfPrefix;
  private @Nullable Boolean cluster;

  HorizonRecords(RedisSettings settings, WorkerSpec spec) {
    prefix = settings.horizonPrefix();
    this.spec = spec;
    // Its own, since on a cluster Horizon's keys are on another node than the queue's.
    connection = new RedisConnection(settings.endpoint());
  }

  /** By default both prefixes are made from the application's name. Null for any other. */
  public static @Nullable String usualPrefix(String queuePrefix) {
    Matcher usual = LARAVELS_PREFIX.matcher(queuePrefix);
    return usual.matches() ? usual.group(1).replace('-', '_') + "_horizon:" : null;
  }

  /** Takes jobs that have left the queue: finished ones and dead letters. */
  void update(List<Settlement> ended) {
    // A shadow's jobs are legacy's to report.
    if (spec.dlq() == null
        || spec.format() != Format.LARAVEL
        || sinceFailed.isUnder(AFTER_FAILURE)) {
      return;
    }
    List<Ending> endings = new ArrayList<>();
    for (Settlement settlement : ended) {
      HorizonJob job = HorizonJob.read(settlement.claim().message());
      if (job != null) {
        endings.add(new Ending(job, settlement));
      }
    }
    try {
      if (!endings.isEmpty()
          && (prefix == null || !write(tagged(prefix), endings))
          && !warnedOfPrefix) {
        warnedOfPrefix = true;
        LOG.warn(
            "Horizon's records were not found, so it shows this worker's jobs as pending. Set horizon_prefix to the prefix in config/horizon.php.");
      }
    } catch (BrokerException e) {
      sinceFailed.start();
      LOG.warn("Horizon shows some of this worker's jobs as pending. {}", e.getMessage());
    }
  }

  /** On a cluster, Horizon puts braces round a prefix that has no hash tag. */
  private String tagged(String plain) {
    if (cluster == null) {
      cluster =
          String.valueOf(connection.callIfAllowed(Request.cmd(Command.INFO, "cluster")))
              .contains("cluster_enabled:1");
    }
    return cluster && !plain.contains("{") ? "{" + plain + "}" : plain;
  }

  private record Ending(HorizonJob job, Settlement settlement) {}

  /** False if Horizon has no records under that prefix. */
  private boolean write(String start, List<Ending> endings) {
    Stream<String> records =
        endings.stream()
            .map(Ending::job)
            .flatMap(
                job -> Stream.of(job.id(), Objects.requireNonNullElse(job.retryOf(), job.id())));
    Request request =
        END.on(Stream.concat(INDEXES.stream(), records).map(key -> start + key).toList())
            .arg(spec.queue().name());
    for (Ending ending : endings) {
      HorizonJob job = ending.job();
      request.arg(job.id()).arg(job.name()).arg(LuaScript.flag(job.silenced()));
      if (ending.settlement() instanceof Settlement.Bury bury) {
        request.arg(bury.marks().reason()).arg(bury.claim().message().body());
      } else {
        request.arg("").arg("");
      }
    }
    return connection.call(request).toInteger() == 1;
  }

  @Override
  public void close() {
    connection.close();
  }
}
