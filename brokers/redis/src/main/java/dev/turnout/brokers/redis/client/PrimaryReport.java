package dev.turnout.brokers.redis.client;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.connections.Url;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;

/**
 * One server's report of which server is the primary.
 *
 * @param epoch rises with each failover that a Sentinel knows of
 */
record PrimaryReport(Url.Host reporter, Url.Host primary, long epoch) {
  /** Reports the server itself as the primary. Throws if it is a replica. */
  static PrimaryReport ofItself(RedisEndpoint endpoint, Url.Host server) {
    try (RedisNodeConnection node = new RedisNodeConnection(endpoint, server)) {
      node.requireWritable();
      return new PrimaryReport(server, server, 0);
    }
  }

  static PrimaryReport bySentinel(RedisEndpoint endpoint, Url.Host sentinel) {
    String master = requireNonNull(endpoint.master());
    try (RedisNodeConnection node = new RedisNodeConnection(endpoint.sentinels(), sentinel)) {
      if (node.role() != RedisNodeConnection.Role.SENTINEL) {
        throw BrokerException.needsOperator(
            node
                + " is not a Sentinel; list the Sentinels, or remove "
                + RedisEndpoint.MASTER
                + ".",
            null);
      }
      // Read the epoch first, so that it is never newer than the address. SENTINEL MASTER's own
      // address is not used: it stays the old primary's until every replica has followed.
      Response state = node.call(Request.cmd(Command.SENTINEL, "MASTER", master));
      Response address =
          node.call(Request.cmd(Command.SENTINEL, "GET-MASTER-ADDR-BY-NAME", master));
      return new PrimaryReport(
          sentinel,
          new Url.Host(address.get(0).toString(), address.get(1).toInteger()),
          Long.parseLong(RedisNodeConnection.field(state, "config-epoch")));
    } catch (BrokerException e) {
      String subject = "Sentinel at " + sentinel.name() + ":" + sentinel.port();
      if (RedisErrors.answer(e).startsWith("ERR No such master")) {
        throw BrokerException.needsOperator(subject + " has no master named " + master + ".", e);
      }
      if (RedisErrors.isLoginRefused(e)) {
        throw BrokerException.needsOperator(
            "%s refused the login; check %s and %s."
                .formatted(subject, RedisEndpoint.USER, RedisEndpoint.PASSWORD),
            e);
      }
      throw e;
    }
  }
}
