package dev.turnout.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Scratch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;

class ManualTest {
  @Test
  void showsEveryMethodOfJobContext() throws IOException {
    String page = Files.readString(Scratch.checkout().resolve("docs/worker.md"));

    assertThat(JobContext.class.getMethods())
        .allSatisfy(
            method ->
                assertThat(page)
                    .containsPattern(
                        "\\| `%s\\((\\w+(, )?\\b){%d}\\)`"
                            .formatted(method.getName(), method.getParameterCount())));
  }

  @Test
  void theOpeningExampleCompiles() throws IOException {
    String page = Files.readString(Scratch.checkout().resolve("docs/worker.md"));
    Path source = Scratch.folder("manual").resolve("Invoices.java");
    Files.writeString(
        source,
        page.split("```java\n|```\n")[1]
            + "class Mailer { static void send(String key, String to) {} }");
    ByteArrayOutputStream errors = new ByteArrayOutputStream();

    int exit =
        ToolProvider.getSystemJavaCompiler()
            .run(
                null,
                null,
                errors,
                "-proc:none",
                "-cp",
                System.getProperty("java.class.path"),
                source.toString());

    assertThat(exit).as(errors.toString(UTF_8)).isZero();
  }
}
