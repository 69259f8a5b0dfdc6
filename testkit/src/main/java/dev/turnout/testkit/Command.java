package dev.turnout.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A child process that has run to its end. */
public record Command(int exit, String out, String err) {

  /** Fails after ten minutes. */
  public static Command run(ProcessBuilder builder) {
    Path folder = Scratch.folder("command");
    Path out = folder.resolve("out");
    Path err = folder.resolve("err");
    Process process =
        Scratch.start(builder.redirectOutput(out.toFile()).redirectError(err.toFile()));
    try {
      process.getOutputStream().close();
      process.onExit().get(10, TimeUnit.MINUTES);
    } catch (IOException | InterruptedException | ExecutionException | TimeoutException e) {
      Scratch.kill(process);
      throw new AssertionError(builder.command().get(0) + " did not end:\n" + read(err), e);
    }
    return new Command(process.exitValue(), read(out), read(err));
  }

  public static Command run(String... command) {
    return run(new ProcessBuilder(command));
  }

  public Command assertExit(int expected) {
    assertThat(exit)
        .as("exit code of a command that printed:%n%s%n%s", out, err)
        .isEqualTo(expected);
    return this;
  }

  public JsonNode json() {
    assertThat(out).as("the output of a command that said:%n%s", err).isNotBlank();
    return TestJson.parse(out);
  }

  static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
