package dev.turnout.spring.effects;

import dev.turnout.spring.support.BootExtensions;
import dev.turnout.spring.support.Classes;
import dev.turnout.spring.support.Instrumentation;
import dev.turnout.spring.support.TurnoutSettings;

/** Lists the clients that the starter records, and instruments those that the application has. */
public final class Clients {
  private Clients() {}

  public static void install(
      Instrumentation instrumentation, BootExtensions boot, TurnoutSettings settings) {
    Effects effects = new Effects(settings.isShadow());
    if (Classes.exists("org.springframework.web.client.RestClient")) {
      HttpClients.install(
          instrumentation, boot, new HttpRecording(settings.isShadow(), settings.exempt()));
    }
    if (Classes.exists("org.springframework.mail.MailSender")
        && Classes.exists("jakarta.mail.Message")) {
      MailRecording.install(instrumentation, effects);
    }
    if (Classes.exists("org.springframework.amqp.rabbit.core.RabbitTemplate")) {
      RabbitRecording.install(instrumentation, effects);
    }
    if (Classes.exists("org.springframework.kafka.core.KafkaTemplate")) {
      KafkaRecording.install(instrumentation, effects);
    }
    if (Classes.exists("org.springframework.jms.core.JmsTemplate")
        && Classes.exists("jakarta.jms.Message")) {
      JmsRecording.install(instrumentation, effects);
    }
  }
}
