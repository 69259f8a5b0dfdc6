package dev.turnout.testkit.redis;

import dev.turnout.testkit.Ports;
import dev.turnout.testkit.Waits;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A primary with one replica, and the servers that vote on promoting it. */
public final class RedisGroup implements RedisSetup, AutoCloseable {
  /** Until a silent primary counts as down. Long enough that a busy machine causes no failover. */
  private static final String DOWN_AFTER_MILLIS = "5000";

  private static final int SLOTS = 16_384;

  private final List<? extends RedisProcess> voters;
  private final String url;
  private final String keyPrefix;
  private final Runnable awaitVoters;
  private volatile RedisServer primary;
  private RedisServer replica;

  private RedisGroup(
      RedisServer primary,
      RedisServer replica,
      List<? extends RedisProcess> voters,
      String url,
      String keyPrefix,
      Runnable awaitVoters) {
    this.primary = primary;
    this.replica = replica;
    this.voters = voters;
    this.url = url;
    this.keyPrefix = keyPrefix;
    this.awaitVoters = awaitVoters;
    awaitHealth();
  }

  /** Under three Sentinels, of which two must agree. */
  public static RedisGroup underSentinel() {
    RedisServer primary = new RedisServer();
    RedisServer replica = primary.replica();
    replica.call("CONFIG", "SET", "repl-diskless-sync", "no");
    String settings =
        "sentinel down-after-milliseconds %1$s %2$s\nsentinel failover-timeout %1$s %2$s"
            .formatted(SentinelServer.MASTER, DOWN_AFTER_MILLIS);
    List<SentinelServer> sentinels =
        Stream.generate(() -> new SentinelServer(Ports.free(), primary, settings))
            .limit(3)
            .toList();
    String url =
        url(sentinels.stream().map(SentinelServer::port))
            + "?sentinel_master="
            + SentinelServer.MASTER;
    return new RedisGroup(
        primary,
        replica,
        sentinels,
        url,
        "",
        () -> {
          sentinels.forEach(sentinel -> sentinel.awaitPeers(2));
          sentinels.forEach(SentinelServer::awaitReplica);
        });
  }

  /** One of a Cluster's three shards. The others have a slot each, which gives them a vote. */
  public static RedisGroup inCluster() {
    List<Integer> buses = Stream.generate(Ports::free).limit(4).toList();
    List<RedisServer> nodes = buses.stream().map(RedisGroup::clusterNode).toList();
    RedisServer primary = nodes.get(2);
    RedisServer replica = nodes.get(3);
    nodes.get(0).call("CLUSTER", "ADDSLOTS", 0);
    nodes.get(1).call("CLUSTER", "ADDSLOTS", 1);
    primary.call("CLUSTER", "ADDSLOTSRANGE", 2, SLOTS - 1);
    IntStream.range(1, nodes.size())
        .forEach(
            i ->
                nodes
                    .get(0)
                    .call("CLUSTER", "MEET", "127.0.0.1", nodes.get(i).port(), buses.get(i)));
    String id = String.valueOf(primary.call("CLUSTER", "MYID"));
    Waits.forThat("the replica has met its primary")
        .ignoreExceptions()
        .untilAsserted(() -> replica.call("CLUSTER", "REPLICATE", id));
    return new RedisGroup(
        primary,
        replica,
        nodes.subList(0, 2),
        url(nodes.stream().map(RedisServer::port)),
        "{shop}",
        () ->
            Waits.forThat("the cluster is whole")
                .ignoreExceptions()
                .until(() -> nodes.stream().allMatch(RedisGroup::seesWholeCluster)));
  }

  private static RedisServer clusterNode(int bus) {
    String arguments =
        "--cluster-enabled yes --cluster-port %d --cluster-node-timeout %s --cluster-require-full-coverage no --repl-diskless-sync no"
            .formatted(bus, DOWN_AFTER_MILLIS);
    return new RedisServer(arguments.split(" ", -1));
  }

  private static boolean seesWholeCluster(RedisServer node) {
    String nodes = String.valueOf(node.call("CLUSTER", "NODES"));
    return nodes.lines().filter(line -> line.contains(" connected")).count() == 4
        && nodes.contains("slave")
        && !nodes.contains("fail")
        && String.valueOf(node.call("CLUSTER", "INFO")).contains("cluster_state:ok");
  }

  private static String url(Stream<Integer> ports) {
    return ports.map(port -> "127.0.0.1:" + port).collect(Collectors.joining(",", "redis://", ""));
  }

  @Override
  public String url() {
    return url;
  }

  @Override
  public RedisServer primary() {
    return primary;
  }

  @Override
  public String keyPrefix() {
    return keyPrefix;
  }

  /** The URL's first server, which holds no queue. */
  public RedisProcess firstListed() {
    return voters.get(0);
  }

  /** The replica gets all that was written so far, and nothing more, since its login now fails. */
  public void cutReplication() {
    replica.catchUpWith(primary);
    replica.call("CONFIG", "SET", "masterauth", "wrong");
    replica.call("CLIENT", "KILL", "TYPE", "master");
  }

  /** Once the primary is lost, returns when the replica has taken its place. */
  public void awaitFailover() {
    RedisServer promoted = replica;
    Waits.forThat("the replica is promoted")
        .ignoreExceptions()
        .until(() -> promoted.replication("role").equals("master"));
    promoted.call("CONFIG", "SET", "masterauth", "");
    replica = primary;
    primary = promoted;
  }

  /** Returns once the group could fail over again. Every server must be running. */
  public void awaitHealth() {
    replica.catchUpWith(primary);
    awaitVoters.run();
  }

  @Override
  public void close() {
    voters.forEach(RedisProcess::close);
    replica.close();
    primary.close();
  }
}
