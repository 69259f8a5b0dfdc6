package dev.turnout.brokers.sqs.client;

import dev.turnout.brokers.sqs.SqsSettings;
import dev.turnout.common.DaemonThreads;
import dev.turnout.common.HeapBudget;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.client.config.ClientOverrideConfiguration;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.DefaultRetryStrategy;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.services.sqs.SqsClient;

/** SDK clients that share one connection pool. Closing it ends the calls that are under way. */
public final class SqsClients implements AutoCloseable {
  private static final Duration CALL_LIMIT = Duration.ofSeconds(15);

  /** Above the number of threads that share a pool, so that no heartbeat waits for a connection. */
  private static final int CONNECTIONS = 256;

  /** Ends calls that take too long. Each client would otherwise start five threads for that. */
  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(2, DaemonThreads.named("sqs-timer"));

  static {
    TIMER.setRemoveOnCancelPolicy(true);
  }

  private final SdkHttpClient http;
  private final SqsClient general;
  private final SqsClient sending;

  public SqsClients(SqsSettings settings) {
    http =
        Apache5HttpClient.builder()
            .maxConnections(CONNECTIONS)
            .connectionTimeout(Duration.ofSeconds(5))
            .socketTimeout(SqsReceiver.CALL_LIMIT)
            .connectionMaxIdleTime(Duration.ofSeconds(30))
            .tcpKeepAlive(true)
            .build();
    general = client(settings, AwsRetryStrategy.standardRetryStrategy());
    sending =
        client(
            settings,
            DefaultRetryStrategy.standardStrategyBuilder()
                .useClientDefaults(false)
                .retryOnException(SqsErrors::isThrottling)
                .backoffStrategy(
                    BackoffStrategy.exponentialDelay(Duration.ofMillis(200), Duration.ofSeconds(2)))
                .maxAttempts(4)
                .build());
  }

  /** The client for every call but a send. It retries transient failures. */
  public SqsClient general() {
    return general;
  }

  /**
   * The client for sends, which retries only throttled calls. If it retried one that timed out, a
   * refusal of the second try would hide that the first may have been stored.
   */
  public SqsClient sending() {
    return sending;
  }

  /** How many calls a route makes at once. Each takes a thread, so many routes get fewer each. */
  public static int concurrentCalls(int unscaled) {
    return Math.min(unscaled, Math.max(4, HeapBudget.bound(4 * unscaled)));
  }

  /** Threads for blocking calls. They exist only while there is work. */
  public static ExecutorService threads(String name, int unscaled) {
    int most = concurrentCalls(unscaled);
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            most,
            most,
            30,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            DaemonThreads.named(name));
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  private SqsClient client(SqsSettings settings, RetryStrategy retries) {
    return SqsClient.builder()
        .httpClient(http)
        .region(Region.of(settings.region()))
        .endpointOverride(settings.endpoint())
        .defaultsMode(DefaultsMode.STANDARD)
        .overrideConfiguration(
            ClientOverrideConfiguration.builder()
                .apiCallTimeout(CALL_LIMIT)
                .scheduledExecutorService(TIMER)
                .retryStrategy(retries)
                .addExecutionInterceptor(new ResponseSizeGate())
                .build())
        .build();
  }

  @Override
  public void close() {
    general.close();
    sending.close();
    http.close();
  }
}
