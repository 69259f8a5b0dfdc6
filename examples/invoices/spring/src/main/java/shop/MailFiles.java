package shop;

import jakarta.mail.MessagingException;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.springframework.mail.MailSendException;
import org.springframework.mail.javamail.JavaMailSenderImpl;
import org.springframework.stereotype.Component;

/** Stands in for a mail server: each email becomes a file in mail/. */
@Component
class MailFiles extends JavaMailSenderImpl {
  @Override
  protected void doSend(MimeMessage[] mails, Object[] originals) {
    try {
      for (MimeMessage mail : mails) {
        Files.writeString(
            Files.createDirectories(Path.of("mail")).resolve(UUID.randomUUID() + ".eml"),
            "To: %s\nSubject: %s\nX-Mailer: Java\n"
                .formatted(mail.getHeader("To", ", "), mail.getSubject()));
      }
    } catch (IOException | MessagingException e) {
      throw new MailSendException("The email cannot be written.", e);
    }
  }
}
