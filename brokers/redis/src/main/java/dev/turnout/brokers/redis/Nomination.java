package dev.turnout.brokers.redis;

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
record Nomination(Url.Host by, Url.Host primary, long epoch) {
  /** Reports the server itself as the primary. Throws if it is a replica. */
  static Nomination ofItself(Endpoint endpoint, Url.Host server) {
    try (Node node = new Node(endpoint, server)) {
      node.requireWritable();
      return new Nomination(server, server, 0);
    }
  }

  static Nomination bySentinel(Endpoint endpoint, Url.Host sentinel) {
    String master = requireNonNull(endpoint.master());
    try (Node node = new Node(endpoint.sentinels(), sentinel)) {
      if (node.role() != Node.Role.SENTINEL) {
        throw BrokerException.needsOperator(
            node + " is not a Sentinel; list the Sentinels, or remove " + Endpoint.MASTER + ".",
            null);
      }
      // Read the epoch first, so that it is never newer than the address. SENTINEL MASTER's own
      // address is not used: it stays the old primary's until every replica has followed.
      Response state = node.call(Request.cmd(Command.SENTINEL, "MASTER", master));
      Response address =
          node.call(Request.cmd(Command.SENTINEL, "GET-MASTER-ADDR-BY-NAME", master));
      return new Nomination(
          sentinel,
          new Url.Host(address.get(0).toString(), address.get(1).toInteger()),
          Long.parseLong(Node.field(state, "config-epoch")));
    } catch (BrokerException e) {
      String subject = "Sentinel at " + sentinel.name() + ":" + sentinel.port();
      if (Failures.answer(e).startsWith("ERR No such master")) {
        throw BrokerException.needsOperator(subject + " has no master named " + master + ".", e);
      }
      if (Failures.isLoginRefused(e)) {
        throw BrokerException.needsOperator(
            "%s refused the login; check %s and %s."
                .formatted(subject, Endpoint.USER, Endpoint.PASSWORD),
            e);
      }
      throw e;
    }
  }
}
