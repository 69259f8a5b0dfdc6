package dev.turnout.app.formats;

import dev.turnout.testkit.Server;
import dev.turnout.testkit.beanstalkd.Beanstalkd;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.tables.TestDatabase;
import java.util.List;

record LaravelShop(FrameworkApp app, TestDatabase database, String brokerYaml) implements Shop {
  static LaravelShop onRedis(String source) {
    RedisServer redis = RedisServer.shared();
    TestDatabase database = TestDatabase.Kind.POSTGRESQL.create();
    return new LaravelShop(
        app(database, "redis", source).with("REDIS_PORT", redis.port()),
        database,
        "broker: " + redis.url() + "\nprefix: shop_database_");
  }

  static LaravelShop onDatabase(String source) {
    TestDatabase database = TestDatabase.Kind.POSTGRESQL.create();
    return new LaravelShop(
        app(database, "database", source), database, "broker: " + database.url() + "\ntable: jobs");
  }

  static LaravelShop onBeanstalkd(String source) {
    int port = Beanstalkd.shared().port();
    TestDatabase database = TestDatabase.Kind.POSTGRESQL.create();
    return new LaravelShop(
        app(database, "beanstalkd", source).with("BEANSTALKD_PORT", port),
        database,
        "broker: beanstalk://127.0.0.1:" + port);
  }

  private static FrameworkApp app(TestDatabase database, String connection, String source) {
    return FrameworkApp.laravel(database)
        .with("QUEUE_CONNECTION", connection)
        .with("QUEUE", source);
  }

  @Override
  public String routeYaml() {
    return brokerYaml + "\nformat: laravel";
  }

  @Override
  public String failureTable() {
    return "failed_jobs";
  }

  @Override
  public List<Server> work(String... queues) {
    return List.of(app.startWorker("--queue=" + String.join(",", queues), "--sleep=0.05"));
  }

  @Override
  public int deadLetters() {
    return database.column("SELECT id FROM failed_jobs").size();
  }

  @Override
  public void attemptOnce() {
    app.work("--once").assertExit(0);
  }
}
