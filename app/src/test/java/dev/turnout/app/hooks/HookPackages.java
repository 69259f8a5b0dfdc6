package dev.turnout.app.hooks;

import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.frameworks.FrameworkApp;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Installs the hooks as integrations/README.md says, with the real tools and no registry. */
final class HookPackages {
  enum Source {
    PATH,
    GIT
  }

  private final Path home = Scratch.folder("home");
  private final Path repository = Scratch.folder("repository");
  private final Source source;

  /** Works on a copy, since pip builds in the source's folder. */
  HookPackages(Source source) {
    this.source = source;
    run(Scratch.checkout(), "cp", "-r", "composer.json", "integrations", repository.toString());
    run(repository, "git", "init", "-b", "main");
    run(repository, "git", "add", ".");
    run(repository, "git", "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-mA");
  }

  FrameworkApp composer(FrameworkApp app, String folder) throws IOException {
    Path project = Files.createDirectories(app.folder().resolve(folder));
    Scratch.write(project.resolve("composer.json"), "{\"repositories\": {\"packagist\": false}}");
    boolean git = source == Source.GIT;
    String place = git ? "file://" + repository : repository + "/integrations";
    run(project, "composer", "config", "repositories.turnout", git ? "vcs" : "path", place);
    run(project, "composer", "require", "turnout/hooks:" + (git ? "dev-main" : "^0.1"));
    // What an application's post-autoload-dump script does, so that Laravel discovers packages.
    Files.deleteIfExists(project.resolve("bootstrap/cache/packages.php"));
    return app.with("HOOK", "package");
  }

  FrameworkApp pip(FrameworkApp app) {
    String place =
        source == Source.GIT
            ? "git+file://" + repository + "#subdirectory=integrations/celery"
            : repository + "/integrations/celery";
    run(
        home,
        "/usr/bin/python3",
        "-mpip",
        "--isolated",
        "install",
        "--no-index",
        "--no-build-isolation",
        "--user",
        "--break-system-packages",
        place);
    return app.with("HOOK", "package").with("PYTHONUSERBASE", home.resolve(".local"));
  }

  FrameworkApp bundler(FrameworkApp app) {
    String place =
        source == Source.GIT
            ? "git: 'file://%s', branch: 'main', glob: 'integrations/sidekiq/*.gemspec'"
            : "path: '%s/integrations/sidekiq'";
    Path gemfile =
        Scratch.write(
            home.resolve("Gemfile"), "gem 'turnout_outcomes', " + place.formatted(repository));
    run(home, "bundle", "install");
    return app.with("HOOK", "package")
        .with("GEM_HOME", home.resolve("gems"))
        .with("BUNDLE_GEMFILE", gemfile)
        .with("RUBYOPT", "-rbundler/setup");
  }

  FrameworkApp gem(FrameworkApp app) {
    Path folder = repository.resolve("integrations/sidekiq");
    run(folder, "gem", "build", "turnout_outcomes.gemspec", "--output", "hook.gem");
    run(folder, "gem", "install", "--local", "--no-document", "hook.gem");
    return app.with("HOOK", "package").with("GEM_HOME", home.resolve("gems"));
  }

  private void run(Path folder, String... command) {
    ProcessBuilder process = new ProcessBuilder(command).directory(folder.toFile());
    Map<String, String> environment = process.environment();
    environment.put("HOME", home.toString());
    environment.put("GEM_HOME", home.resolve("gems").toString());
    environment.put("COMPOSER_HOME", home.resolve("composer").toString());
    environment.put("COMPOSER_NO_INTERACTION", "1");
    environment.put("COMPOSER_NO_AUDIT", "1");
    Command.run(process).assertExit(0);
  }
}
