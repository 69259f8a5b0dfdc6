package dev.turnout.app.hooks;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.app.hooks.HookPackages.Source;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A framework's application on Redis, with its hook installed as a package. */
enum Framework {
  LARAVEL("key: orderId, prefix: shop_database_"),
  SYMFONY("key: orderId"),
  CELERY("key: order_id"),
  SIDEKIQ("key: args.0");

  private final String routeKeys;

  Framework(String routeKeys) {
    this.routeKeys = routeKeys;
  }

  /** A route named like its source, whose sides are SOURCE.legacy and SOURCE.shadow. */
  String route(String source) {
    return "%1$s: {broker: '%2$s', format: %3$s, %4$s, source: %1$s, legacy: %1$s.legacy, shadow: %1$s.shadow, mirror: 100}"
        .formatted(source, RedisServer.shared().url(), name().toLowerCase(Locale.ROOT), routeKeys);
  }

  FrameworkApp install(Source source) throws IOException {
    HookPackages packages = new HookPackages(source);
    RedisServer redis = RedisServer.shared();
    return switch (this) {
      case LARAVEL ->
          packages
              .composer(FrameworkApp.laravel(TestDatabase.Kind.SQLITE.create()), "laravel-app")
              .with("QUEUE_CONNECTION", "redis")
              .with("REDIS_PORT", redis.port());
      case SYMFONY ->
          packages.composer(FrameworkApp.symfony(TestDatabase.Kind.SQLITE.create()), "symfony-app");
      case CELERY -> packages.pip(FrameworkApp.celery()).with("BROKER_URL", redis.url());
      case SIDEKIQ -> packages.bundler(FrameworkApp.sidekiq()).with("REDIS_URL", redis.url());
    };
  }

  void dispatch(FrameworkApp app, String queue, String... jobs) {
    Stream<String> command = Stream.of("demo:charge").filter(php -> isPhp());
    on(app, queue).run(Stream.concat(command, Stream.of(jobs)).toArray(String[]::new));
  }

  Server work(FrameworkApp app, String... queues) {
    ObjectNode transports = JsonNodeFactory.instance.objectNode();
    Stream.of(queues).forEach(queue -> transports.put(queue, dsn(queue)));
    String list = String.join(",", queues);
    List<String> arguments =
        switch (this) {
          case LARAVEL -> List.of("--queue=" + list, "--sleep=0.05");
          case SYMFONY -> Stream.concat(Stream.of(queues), Stream.of("--sleep=0.05")).toList();
          case CELERY -> List.of("-c1", "-Q", list, "--without-mingle", "--without-gossip");
          case SIDEKIQ -> Stream.of(queues).map(queue -> "-q" + queue).toList();
        };
    return on(app, queues[0])
        .with("SIDES", transports)
        .startWorker(arguments.toArray(String[]::new));
  }

  private boolean isPhp() {
    return this == LARAVEL || this == SYMFONY;
  }

  private static FrameworkApp on(FrameworkApp app, String queue) {
    return app.with("QUEUE", queue).with("MESSENGER_DSN", dsn(queue));
  }

  private static String dsn(String queue) {
    return RedisServer.shared().url() + "/" + queue;
  }
}
