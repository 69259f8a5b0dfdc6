package dev.turnout.brokers.redis.intake;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.redis.client.LuaScript;
import dev.turnout.brokers.redis.client.OversizedMessage;
import dev.turnout.brokers.redis.routing.MovePlan;
import dev.turnout.brokers.redis.routing.RedisStructure;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.messages.Message;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The jobs that Turnout's workers have leased from a queue, kept beside it by {@code loans.lua}.
 * Attempts are counted there and not in the payload, so a reclaimed job has all its tries left.
 */
public record LeasedJobs(
    RedisStructure structure, RedisStructure.LeaseScripts items, QueueRef queue) {
  /** The three keys that hold the leases, with their types. Scripts take them last. */
  public static Map<String, String> keys(String owner) {
    Map<String, String> keys = new LinkedHashMap<>();
    keys.put(owner + ":turnout:jobs", "hash");
    keys.put(owner + ":turnout:held", "zset");
    keys.put(owner + ":turnout:waiting", "zset");
    return keys;
  }

  /** Appends the lease keys to the queue's, for a script that begins with {@code loans.lua}. */
  public static List<String> after(Collection<String> keys, String owner) {
    return Stream.concat(keys.stream(), keys(owner).keySet().stream()).toList();
  }

  /**
   * @param token identifies one delivery, so a worker that lost its lease cannot settle the job
   */
  record LeasedJob(String token, int attempt, Message message) {}

  /**
   * @param marked whether the queue was marked as a shadow queue when the jobs were taken
   */
  record Taken(List<LeasedJob> jobs, boolean marked) {}

  Taken take(int most, Duration lease, String tokenStart) {
    List<String> keys = new ArrayList<>(structure.keys(queue).keySet());
    keys.add(structure.settings().shadowMark(queue));
    Response reply =
        call(
            requestOn("loan-take", keys)
                .arg(Math.min(most, RedisStructure.BATCH_MESSAGES))
                .arg(RedisStructure.batchBytes())
                .arg(lease.toMillis())
                .arg(tokenStart));
    return new Taken(jobs(reply.get(1)), reply.get(0).toInteger() > 0);
  }

  /** Extends the leases, and returns the tokens whose leases were already lost. */
  List<String> renew(Collection<String> tokens, Duration lease) {
    Request request = request("loan-renew", queue).arg(lease.toMillis());
    tokens.forEach(request::arg);
    return call(request).stream().map(Response::toString).toList();
  }

  void settle(List<String> finished, Map<String, Settlement.Retry> retries) {
    Request request = request("loan-settle", queue);
    finished.forEach(token -> request.arg(token).arg("").arg(0));
    retries.forEach(
        (token, retry) ->
            request.arg(token).arg(retry.delay().toMillis()).arg(LuaScript.flag(retry.unrun())));
    call(request);
  }

  void giveBack(Collection<String> tokens) {
    Request request = request("loan-return", queue);
    tokens.forEach(request::arg);
    call(request);
  }

  /** Expired leases and retries, as a part of the queue's backlog. */
  public RedisStructure.Reader backlog() {
    IdentityHashMap<Message, String> tokens = new IdentityHashMap<>();
    return new RedisStructure.Reader(
        limit -> {
          Request read = request("loan-read", queue).arg(limit).arg(RedisStructure.batchBytes());
          List<LeasedJob> jobs = jobs(call(read));
          tokens.clear();
          jobs.forEach(job -> tokens.put(job.message(), job.token()));
          return jobs.stream().map(LeasedJob::message).toList();
        },
        plan -> move(plan, tokens));
  }

  private List<SendResult> move(MovePlan plan, IdentityHashMap<Message, String> tokens) {
    List<SendResult> results = new ArrayList<>();
    byte[] targets = plan.targets();
    while (results.size() < targets.length) {
      int target = targets[results.size()];
      Request request = request("loan-move", target == 0 ? null : plan.queues().get(target));
      int end = results.size();
      for (; end < targets.length && targets[end] == target; end++) {
        request.arg(requireNonNull(tokens.get(plan.messages().get(end))));
      }
      results.addAll(MovePlan.results(call(plan.withRevised(request, results.size(), end))));
    }
    return results;
  }

  private List<LeasedJob> jobs(Response reply) {
    return reply.stream()
        .map(
            job ->
                new LeasedJob(job.get(0).toString(), job.get(1).toInteger(), message(job.get(2))))
        .toList();
  }

  /** A leased job is moved by its token, so an oversized one needs no digest. */
  private Message message(Response item) {
    return item.size() > 2 ? new OversizedMessage("", "", 0) : items.read().apply(item);
  }

  private Response call(Request request) {
    return structure.connection().call(request);
  }

  private Request request(String script, @Nullable QueueRef other) {
    return requestOn(script, other == null ? List.of() : structure.keys(other).keySet());
  }

  private Request requestOn(String script, Collection<String> keys) {
    Request request =
        LuaScript.of("loans", items.helpers(), items.script(), script)
            .on(after(keys, items.owner()))
            .arg(System.currentTimeMillis());
    for (int i = 0; i < 3; i++) {
      request.arg(i < items.arguments().size() ? items.arguments().get(i).toString() : "");
    }
    return request;
  }
}
