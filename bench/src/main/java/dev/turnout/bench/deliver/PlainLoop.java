package dev.turnout.bench.deliver;

import dev.turnout.common.Json;
import io.vertx.core.Vertx;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Redis;
import io.vertx.redis.client.RedisConnection;
import io.vertx.redis.client.RedisOptions;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;

/**
 * What a team would write: threads that each move a job to a list of running ones, post it as it
 * is, and remove it. Arguments: Redis's URL, the queue's key, the endpoint and the threads.
 */
final class PlainLoop {
  private PlainLoop() {}

  public static void main(String[] arguments) {
    System.setProperty("http.maxConnections", arguments[3]);
    Redis client =
        Redis.createClient(
            Vertx.vertx(),
            new RedisOptions().setConnectionString(arguments[0]).setMaxPoolSize(1000));
    for (int n = 0; n < Integer.parseInt(arguments[3]); n++) {
      RedisConnection redis = client.connect().await();
      new Thread(() -> consume(redis, arguments[1], URI.create(arguments[2]))).start();
    }
  }

  private static void consume(RedisConnection redis, String queue, URI endpoint) {
    String running = queue + ":running";
    while (!Thread.currentThread().isInterrupted()) {
      Response job =
          redis.send(Request.cmd(Command.BLMOVE, queue, running, "LEFT", "RIGHT", 1)).await();
      if (job != null && post(endpoint, job.toBytes()) == 204) {
        redis.send(Request.cmd(Command.LREM).arg(running).arg(1).arg(job.toBytes())).await();
      }
    }
  }

  private static int post(URI endpoint, byte[] job) {
    try {
      HttpURLConnection call = (HttpURLConnection) endpoint.toURL().openConnection();
      call.setRequestProperty("Content-Type", "application/json");
      call.setRequestProperty("ce-id", Json.MAPPER.readTree(job).path("uuid").asText());
      call.setDoOutput(true);
      call.getOutputStream().write(job);
      call.getInputStream().close();
      return call.getResponseCode();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
