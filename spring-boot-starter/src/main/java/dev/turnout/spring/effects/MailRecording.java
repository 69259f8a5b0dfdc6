package dev.turnout.spring.effects;

import static java.util.Objects.requireNonNull;

import dev.turnout.spring.support.Instrumentation;
import dev.turnout.spring.support.Proxies;
import jakarta.mail.MessagingException;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.mail.MailParseException;
import org.springframework.mail.MailPreparationException;
import org.springframework.mail.MailSender;
import org.springframework.mail.SimpleMailMessage;
import org.springframework.mail.javamail.JavaMailSender;
import org.springframework.mail.javamail.MimeMessagePreparator;
import org.springframework.util.ObjectUtils;

/** Reports each email as the effect {@code mail}, with the fields that the PHP hooks give it. */
final class MailRecording {
  private MailRecording() {}

  static void install(Instrumentation instrumentation, Effects effects) {
    instrumentation.clients(
        MailSender.class,
        (sender, name) ->
            Proxies.around(
                sender,
                call ->
                    call.getMethod().getName().equals("send")
                        ? send(call, effects)
                        : effects.unrecorded(call)));
  }

  private static @Nullable Object send(MethodInvocation call, Effects effects) throws Throwable {
    Object[] mails =
        ObjectUtils.isArray(call.getArguments()[0])
            ? (Object[]) requireNonNull(call.getArguments()[0])
            : new Object[] {requireNonNull(call.getArguments()[0])};
    if (mails.length > 0
        && mails[0] instanceof MimeMessagePreparator
        && Effects.reportingJob().isPresent()) {
      JavaMailSender proxy = (JavaMailSender) ((ProxyMethodInvocation) call).getProxy();
      proxy.send(
          Arrays.stream(mails)
              .map(each -> prepare((MimeMessagePreparator) each, proxy))
              .toArray(MimeMessage[]::new));
      return null;
    }
    return effects.perform(
        "mail", () -> Arrays.stream(mails).map(MailRecording::describe).toList(), call);
  }

  private static MimeMessage prepare(MimeMessagePreparator preparator, JavaMailSender sender) {
    MimeMessage mail = sender.createMimeMessage();
    try {
      preparator.prepare(mail);
    } catch (Exception e) {
      throw new MailPreparationException(e);
    }
    return mail;
  }

  private static Map<String, Object> describe(Object mail) {
    try {
      if (mail instanceof MimeMessage mime) {
        return fields(
            mime.getSubject(), mime.getHeader("To"), mime.getHeader("Cc"), mime.getHeader("Bcc"));
      }
      SimpleMailMessage simple = (SimpleMailMessage) mail;
      return fields(simple.getSubject(), simple.getTo(), simple.getCc(), simple.getBcc());
    } catch (MessagingException e) {
      throw new MailParseException(e);
    }
  }

  private static Map<String, Object> fields(
      @Nullable String subject,
      String @Nullable [] to,
      String @Nullable [] cc,
      String @Nullable [] bcc)
      throws MessagingException {
    Map<String, Object> fields = new HashMap<>();
    Effects.put(fields, "to", addresses(to));
    Effects.put(fields, "cc", addresses(cc));
    Effects.put(fields, "bcc", addresses(bcc));
    Effects.put(fields, "subject", subject);
    return fields;
  }

  /** Without the recipients' names. */
  private static String addresses(String @Nullable [] recipients) throws MessagingException {
    return recipients == null
        ? ""
        : Arrays.stream(InternetAddress.parseHeader(String.join(",", recipients), false))
            .map(InternetAddress::getAddress)
            .collect(Collectors.joining(", "));
  }
}
