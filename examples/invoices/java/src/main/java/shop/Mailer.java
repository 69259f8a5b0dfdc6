package shop;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Stands in for a mail provider's API, which sends one email for each idempotency key. */
final class Mailer {
  record Email(String to, String subject, String idempotencyKey) {}

  private Mailer() {}

  static void send(Email email) throws IOException {
    Files.writeString(
        Files.createDirectories(Path.of("mail")).resolve(email.idempotencyKey() + ".eml"),
        "To: %s\nSubject: %s\nX-Mailer: Java\n".formatted(email.to(), email.subject()));
  }
}
