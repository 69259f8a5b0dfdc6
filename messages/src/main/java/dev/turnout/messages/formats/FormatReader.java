package dev.turnout.messages.formats;

import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import dev.turnout.messages.encoding.UnreadableException;
import java.util.List;

/** Reads the messages of one {@link Format}. Thread-safe. */
public interface FormatReader {
  /** Throws {@link UnreadableException} when no part of the message can be read reliably. */
  Envelope open(Message message);

  /** Creates the format's reader. Knowing the paths lets it find them in one pass over JSON. */
  static FormatReader of(Format format, List<List<String>> paths) {
    return switch (format) {
      case JSON, PHP -> new PlainFormat(format, paths);
      case LARAVEL -> new LaravelFormat();
      case SYMFONY -> new SymfonyFormat(paths);
      case CELERY -> new CeleryFormat();
      case SIDEKIQ -> new SidekiqFormat();
    };
  }
}
