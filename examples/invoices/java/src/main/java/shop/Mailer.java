package shop;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** Stands in for a mail server: each email becomes a file in mail/. */
final class Mailer {
  private Mailer() {}

  static void send(String to, String subject) throws IOException {
    Files.writeString(
        Files.createDirectories(Path.of("mail")).resolve(UUID.randomUUID() + ".eml"),
        "To: %s\nSubject: %s\nX-Mailer: Java\n".formatted(to, subject));
  }
}
