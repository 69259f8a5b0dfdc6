package dev.turnout.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A run on current versions must not pass by starting old programs, or by skipping a class. */
class CurrentVersionsTest {
  @Test
  void everyPatternNamesATest() throws IOException {
    List<Path> tests;
    try (Stream<Path> files =
        Files.find(Scratch.checkout(), 12, (file, any) -> file.toString().endsWith("Test.java"))) {
      tests = files.toList();
    }

    assertThat(Files.readAllLines(Scratch.checkout().resolve("scripts/current-tests.txt")))
        .filteredOn(line -> !line.isBlank() && !line.startsWith("#"))
        .allMatch(
            line ->
                tests.stream()
                    .anyMatch(FileSystems.getDefault().getPathMatcher("glob:" + line)::matches));
  }

  @ParameterizedTest
  @EnabledIfSystemProperty(named = "turnout.current", matches = "true")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          8.4 | php | -r | echo PHP_VERSION;
          7.4 | php | -r | require 'Symfony/Component/HttpKernel/autoload.php'; echo Symfony\\Component\\HttpKernel\\Kernel::VERSION;
          13.0 | php | -r | require 'Illuminate/autoload.php'; echo Illuminate\\Foundation\\Application::VERSION;
          8.0 | ruby | -e | require 'sidekiq/version'; puts Sidekiq::VERSION
          5.6 | /usr/bin/python3 | -c | import celery; print(celery.__version__)
          9.0 | redis-server | --version |
          9.0 | mysqld | --version |
          """)
  void aProgramIsCurrent(String oldest, String program, String option, @Nullable String script) {
    Command command =
        script == null ? Command.run(program, option) : Command.run(program, option, script);

    assertThat(version(command.assertExit(0).out())).isGreaterThanOrEqualTo(version(oldest));
  }

  @Test
  @EnabledIfSystemProperty(named = "turnout.current", matches = "true")
  void rabbitMqIsCurrent() throws IOException {
    try (Connection connection = RabbitServer.shared().connect()) {
      assertThat(version(String.valueOf(connection.getServerProperties().get("version"))))
          .isGreaterThanOrEqualTo(version("4.3"));
    }
  }

  private static int version(String text) {
    Matcher number = Pattern.compile("(\\d+)\\.(\\d+)").matcher(text);
    assertThat(number.find()).as(text).isTrue();
    return Integer.parseInt(number.group(1)) * 1000 + Integer.parseInt(number.group(2));
  }
}
