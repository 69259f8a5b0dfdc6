package dev.turnout.app.run;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import dev.turnout.common.Scheduler;
import dev.turnout.testkit.Waits;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class SchedulerLogTest {
  @Test
  void aChoreThatFailsWheneverItHasWorkIsLoggedOnceAndNotAsMended() {
    ListAppender<ILoggingEvent> log = new ListAppender<>();
    log.start();
    Logger logger = (Logger) LoggerFactory.getLogger(Scheduler.class);
    logger.addAppender(log);
    AtomicInteger runs = new AtomicInteger();
    try (Scheduler tasks = new Scheduler()) {
      tasks.every(
          Duration.ofMillis(1),
          "pulse",
          () -> {
            if (runs.incrementAndGet() % 2 == 1) {
              throw new IllegalStateException("down");
            }
          });
      Waits.forThat("it has run often").until(() -> runs.get() > 6);
    } finally {
      logger.detachAppender(log);
    }

    assertThat(log.list)
        .map(ILoggingEvent::getFormattedMessage)
        .filteredOn(line -> line.contains("pulse"))
        .singleElement()
        .asString()
        .contains("failed", "down");
  }
}
