package dev.turnout.app.delivery;

import dev.turnout.app.check.CheckResult;
import dev.turnout.config.EndpointConfig;
import dev.turnout.connections.ConfigException;
import dev.turnout.messages.Side;
import io.vertx.core.Vertx;

/** Tries a side's endpoint for {@code turnout check}, with a request that carries no job. */
public final class EndpointCheck {
  private EndpointCheck() {}

  /** {@code needed} is whether the side gets messages now. If not, it may still be down. */
  public static void run(Side side, EndpointConfig endpoint, boolean needed, CheckResult found) {
    String subject = "The %s's url, %s".formatted(side.label(), endpoint);
    Vertx vertx = EndpointClient.eventLoop();
    try (EndpointClient client = new EndpointClient(vertx, endpoint)) {
      Answer answer = client.preflight(side).await();
      String wrong = EndpointRunner.wrongSide(side, answer);
      if (answer.status() >= 502 && answer.status() <= 504) {
        down(subject + ", answers " + answer.status(), needed, found);
      } else if (wrong != null) {
        found.errors().add(subject + ", failed an OPTIONS request. " + wrong);
      }
    } catch (EndpointClient.NoAnswer e) {
      down(subject + ", does not answer (" + e.getMessage() + ")", needed, found);
    } catch (ConfigException e) {
      found.errors().add(subject + ": " + e.getMessage());
    } finally {
      vertx.close().await();
    }
  }

  private static void down(String fact, boolean needed, CheckResult found) {
    (needed ? found.errors() : found.warnings()).add(fact + "; start it, or correct `url`.");
  }
}
