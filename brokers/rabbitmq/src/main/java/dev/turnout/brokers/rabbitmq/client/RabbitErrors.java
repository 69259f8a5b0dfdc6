package dev.turnout.brokers.rabbitmq.client;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.ShutdownSignalException;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.rabbitmq.RabbitSettings;
import dev.turnout.common.Causes;
import dev.turnout.connections.Tls;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Turns the RabbitMQ client's exceptions into ours, marking those that need an operator. */
public final class RabbitErrors {
  private RabbitErrors() {}

  public static BrokerException connecting(RabbitSettings settings, Exception failure) {
    String broker = "RabbitMQ at " + settings.url().hosts();
    String refusal = refusal(settings, broker, failure);
    if (refusal != null) {
      return BrokerException.needsOperator(refusal, failure);
    }
    String why;
    if (has(failure, UnknownHostException.class)) {
      why = "the host name is unknown";
    } else if (has(failure, ConnectException.class)) {
      why = "nothing listens there";
    } else if (CloseReply.in(failure).code() != 0 || timedOut(failure)) {
      why = why(failure);
    } else if (settings.tls() == null) {
      why = "it closed the connection; if the port is for TLS, use amqps://";
    } else {
      why = "it closed the connection; check that the port is for TLS, and tls.cert and tls.key";
    }
    return new BrokerException("Cannot connect to " + broker + ": " + why + ".", failure);
  }

  /**
   * @param action completes "Cannot ...", such as "read queue orders"
   */
  public static BrokerException during(String action, Throwable failure) {
    CloseReply reply = CloseReply.in(failure);
    String start = "Cannot " + action + ": ";
    if (reply.isForbidden()) {
      return BrokerException.needsOperator(
          start + reply.detail() + "; grant it with `rabbitmqctl set_permissions`.", failure);
    }
    return new BrokerException(start + why(failure) + ".", failure);
  }

  public static BrokerException leaderless(String queue) {
    return new BrokerException("Queue " + queue + " has no leader that answers in time.");
  }

  public static String sentence(String action, Throwable failure) {
    return String.valueOf(
        (failure instanceof BrokerException ? failure : during(action, failure)).getMessage());
  }

  /** Describes a failure that only an operator can fix; null for any other. */
  private static @Nullable String refusal(RabbitSettings settings, String broker, Exception e) {
    CloseReply reply = CloseReply.in(e);
    Tls tls = settings.tls();
    boolean byCertificate = settings.url().user() == null && tls != null && tls.cert() != null;
    String user =
        byCertificate
            ? "the client certificate's user"
            : "user " + Objects.requireNonNullElse(settings.url().user(), "guest");
    if (has(e, AuthenticationFailureException.class)) {
      return "%s refused the login of %s; check the user name and password in the broker URL."
          .formatted(broker, user);
    }
    if (String.valueOf(e.getMessage()).contains("No compatible authentication mechanism")) {
      return broker
          + (byCertificate
              ? " does not take logins by certificate; put a user and password in the broker URL."
              : " does not take logins by password; set tls.cert and remove the URL's user.");
    }
    if (reply.code() == AMQP.NOT_ALLOWED && reply.text().endsWith("not found")) {
      return "%s has no virtual host '%s'; the default one is written %%2f in the broker URL."
          .formatted(broker, settings.virtualHost());
    }
    if (reply.code() == AMQP.NOT_ALLOWED && !reply.text().contains("limit")) {
      return "%s does not let %s into virtual host '%s'; run `rabbitmqctl set_permissions`."
          .formatted(broker, user, settings.virtualHost());
    }
    if (has(e, CertificateException.class)) {
      return "The certificate of %s was not accepted (%s); check tls.ca and the URL's host name."
          .formatted(broker, rootMessage(e));
    }
    if (has(e, SSLException.class) && rootMessage(e).contains("fatal alert")) {
      return "%s refused the TLS handshake (%s); check tls.cert and tls.key."
          .formatted(broker, rootMessage(e));
    }
    return null;
  }

  private static String why(Throwable failure) {
    CloseReply reply = CloseReply.in(failure);
    if (reply.code() != 0) {
      return "RabbitMQ said \"" + reply.detail() + "\"";
    }
    if (has(failure, OutOfMemoryError.class)) {
      return "a message does not fit in memory; give the JVM a larger heap";
    }
    if (failure instanceof RuntimeException && !(failure instanceof ShutdownSignalException)) {
      return "the client failed with " + failure;
    }
    return timedOut(failure) ? "RabbitMQ did not answer in time" : "the connection was lost";
  }

  private static boolean timedOut(Throwable failure) {
    return has(failure, TimeoutException.class) || has(failure, SocketTimeoutException.class);
  }

  private static boolean has(Throwable failure, Class<? extends Throwable> type) {
    return Causes.find(failure, type).isPresent();
  }

  private static String rootMessage(Throwable failure) {
    return String.valueOf(Causes.root(failure).getMessage());
  }
}
