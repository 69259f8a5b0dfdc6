package dev.turnout.app.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Waits;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.openqa.selenium.By;
import org.openqa.selenium.NoSuchElementException;
import org.openqa.selenium.StaleElementReferenceException;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;
import org.openqa.selenium.print.PageSize;
import org.openqa.selenium.print.PrintOptions;

/** Headless Chromium from the PATH, which reaches nothing but loopback. */
public final class Browser implements AutoCloseable {
  private static final String FIND_VIOLATIONS =
      """
      const [options, done] = arguments;
      axe.run({ resultTypes: ["violations"], ...options }).then(
          (result) => done(result.violations.flatMap((rule) => rule.nodes.map(
              (node) => `${rule.id}: ${node.html}: ${node.failureSummary}`)).join("\\n")),
          (error) => done(String(error)));
      """;

  private static final Map<String, Object> COLOUR_RULES =
      Map.of("runOnly", List.of("color-contrast", "link-in-text-block"));

  /** The ways in which people see a page. */
  public enum Look {
    WIDE(1200, 900, "light"),
    PHONE(390, 844, "light"),
    DARK(1200, 900, "dark");

    private final int width;
    private final int height;
    private final String colours;

    Look(int width, int height, String colours) {
      this.width = width;
      this.height = height;
      this.colours = colours;
    }
  }

  private final ChromeDriver driver;

  public Browser() {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(onPath("chromium"))
            .addArguments(
                "--headless",
                "--disable-gpu",
                "--hide-scrollbars",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--window-size=1200,1500",
                "--user-data-dir=" + Scratch.folder("chromium"));
    // The tests' certificates are self-signed.
    options.setAcceptInsecureCerts(true);
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder()
                .usingDriverExecutable(onPath("chromedriver"))
                .withTimeout(Waits.LIMIT)
                .build(),
            options);
    driver.manage().timeouts().scriptTimeout(Waits.LIMIT);
  }

  private static File onPath(String program) {
    return new File(Command.run("which", program).assertExit(0).out().strip());
  }

  public void open(URI address) {
    driver.get(address.toString());
  }

  /** In one step, since the page replaces its parts as it refreshes. */
  public String text(String selector) {
    return (String)
        driver.executeScript(
            "return document.querySelector(arguments[0])?.innerText ?? ''", selector);
  }

  public long count(String selector) {
    return (Long)
        driver.executeScript("return document.querySelectorAll(arguments[0]).length", selector);
  }

  public void awaitText(String selector, String... parts) {
    await(() -> assertThat(text(selector)).as(() -> text("main")).contains(parts));
  }

  public void awaitCount(String selector, int count) {
    await(
        () ->
            assertThat(count(selector))
                .as(() -> selector + " in " + text("main"))
                .isEqualTo(count));
  }

  /** Has a live page refresh between tries, as it does when its tab comes to the front. */
  private void await(Runnable assertion) {
    Waits.forThat("the page shows it")
        .pollInterval(Duration.ofMillis(300))
        .untilAsserted(
            () -> {
              try {
                assertion.run();
              } catch (AssertionError notYet) {
                run("document.dispatchEvent(new Event('visibilitychange'))");
                throw notYet;
              }
            });
  }

  /** Waits for the element, which a refresh may bring or replace. */
  public void click(String selector) {
    Waits.forThat(selector + " can be clicked")
        .ignoreExceptionsMatching(
            e -> e instanceof NoSuchElementException || e instanceof StaleElementReferenceException)
        .untilAsserted(() -> driver.findElement(By.cssSelector(selector)).click());
  }

  public void type(String selector, String text) {
    driver.findElement(By.cssSelector(selector)).sendKeys(text);
  }

  /** Runs a function's body in the page, and gives what it returns as text. */
  public String run(String script) {
    return String.valueOf(driver.executeScript(script));
  }

  public void back() {
    driver.navigate().back();
  }

  /** Script errors, and whatever the page was refused or failed to load. */
  public List<String> complaints() {
    return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
        .map(LogEntry::getMessage)
        .toList();
  }

  public void look(Look look) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of(
            "width", look.width, "height", look.height, "deviceScaleFactor", 1, "mobile", false));
    driver.executeCdpCommand(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", look.colours))));
  }

  /** Fails on anything that axe-core finds in the page as it looks now. */
  public void assertAccessible() throws IOException {
    assertNoViolation(Map.of());
  }

  private void assertNoViolation(Map<String, Object> options) throws IOException {
    if (run("return typeof axe").equals("undefined")) {
      try (InputStream axe = requireNonNull(Browser.class.getResourceAsStream("/axe.min.js"))) {
        driver.executeScript(new String(axe.readAllBytes(), UTF_8));
      }
    }
    assertThat((String) driver.executeAsyncScript(FIND_VIOLATIONS, options))
        .as("axe-core")
        .isEmpty();
  }

  /**
   * Asserts that the page is accessible, and no wider than its window, in every {@link Look}. With
   * {@code -Dturnout.screenshots=FOLDER} it also leaves a picture of each there, and a PDF.
   */
  public void inspect(String name) throws IOException {
    String folder = System.getProperty("turnout.screenshots");
    for (Look look : List.of(Look.PHONE, Look.DARK, Look.WIDE)) {
      look(look);
      if (folder != null) {
        Map<String, Object> picture =
            driver.executeCdpCommand(
                "Page.captureScreenshot", Map.of("captureBeyondViewport", true));
        save(
            Path.of(folder, name + "-" + look.name().toLowerCase(Locale.ROOT) + ".png"),
            String.valueOf(picture.get("data")));
      }
      // The dark look is the wide one in other colours.
      assertNoViolation(look == Look.DARK ? COLOUR_RULES : Map.of());
      assertThat(run("return Math.max(0, document.documentElement.scrollWidth - innerWidth)"))
          .as("pixels beyond the window's edge, " + look)
          .isEqualTo("0");
    }
    if (folder != null) {
      PrintOptions a4 = new PrintOptions();
      a4.setPageSize(PageSize.ISO_A4);
      save(Path.of(folder, name + ".pdf"), driver.print(a4).getContent());
    }
  }

  private static void save(Path file, String base64) throws IOException {
    Files.createDirectories(requireNonNull(file.getParent()));
    Files.write(file, Base64.getDecoder().decode(base64));
  }

  @Override
  public void close() {
    driver.quit();
  }
}
