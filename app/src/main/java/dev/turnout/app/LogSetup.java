package dev.turnout.app;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.Configurator;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.encoder.Encoder;
import ch.qos.logback.core.spi.ContextAwareBase;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/** Logs to standard error: text at a terminal, else JSON lines. Set up in code, to start fast. */
public final class LogSetup extends ContextAwareBase implements Configurator {
  @Override
  @SuppressWarnings("SystemConsoleNull") // Java 17 has no Console.isTerminal.
  public ExecutionStatus configure(LoggerContext context) {
    ConsoleAppender<ILoggingEvent> console = new ConsoleAppender<>();
    console.setContext(context);
    console.setTarget("System.err");
    Encoder<ILoggingEvent> encoder = System.console() == null ? new JsonLogEncoder() : plain();
    encoder.setContext(context);
    encoder.start();
    console.setEncoder(encoder);
    console.start();

    Level level = Level.toLevel(System.getenv("TURNOUT_LOG"), Level.INFO);
    context.getLogger("dev.turnout").setLevel(level);
    // Nothing else would say that spans are being lost.
    context.getLogger("io.opentelemetry").setLevel(Level.WARN);
    // Client libraries repeat, with stack traces, what Turnout says in a sentence. Below INFO they
    // would also print payloads and credentials.
    Logger root = context.getLogger(Logger.ROOT_LOGGER_NAME);
    root.setLevel(level.isGreaterOrEqual(Level.INFO) ? Level.OFF : Level.INFO);
    root.addAppender(console);
    return ExecutionStatus.DO_NOT_INVOKE_NEXT_IF_ANY;
  }

  /** Quiets the log for a command that prints its own progress, unless the user set a level. */
  public static void onlyWarnings() {
    ((Logger) LoggerFactory.getLogger("dev.turnout"))
        .setLevel(Level.toLevel(System.getenv("TURNOUT_LOG"), Level.WARN));
    // The demo causes an abort on purpose, and reports it itself.
    ((Logger) LoggerFactory.getLogger("dev.turnout.rollout"))
        .setLevel(Level.toLevel(System.getenv("TURNOUT_LOG"), Level.OFF));
  }

  static Encoder<ILoggingEvent> plain() {
    PatternLayoutEncoder encoder =
        new PatternLayoutEncoder() {
          @Override
          public byte[] encode(ILoggingEvent event) {
            return SafeText.withoutPasswords(layout.doLayout(event))
                .lines()
                .map(line -> SafeText.inert(line.replace('\t', ' ')) + "\n")
                .collect(Collectors.joining())
                .getBytes(UTF_8);
          }
        };
    encoder.setPattern("%d{HH:mm:ss} %-5level %replace(%msg){'\\p{Cc}', '?'}%n");
    return encoder;
  }
}
