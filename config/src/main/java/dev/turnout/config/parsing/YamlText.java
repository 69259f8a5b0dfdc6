package dev.turnout.config.parsing;

import dev.turnout.connections.ConfigException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.api.lowlevel.Parse;
import org.snakeyaml.engine.v2.events.AliasEvent;
import org.snakeyaml.engine.v2.events.Event;
import org.snakeyaml.engine.v2.events.NodeEvent;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.ScalarNode;

/** The text of a configuration file, and its YAML. */
public record YamlText(Path file, String text) {
  public static final int MAX_BYTES = 1 << 20;

  private static final Pattern MISPLACED_SPACE =
      Pattern.compile(" *+-?\u00A0|[^#'\"]*?(:\u00A0|\u00A0#)");
  private static final LoadSettings SETTINGS =
      LoadSettings.builder().setMaxAliasesForCollections(YamlLimits.MAX_ALIASES).build();

  /** Reads at most one byte past the limit, which {@link #of} then refuses. */
  public static byte[] read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      return in.readNBytes(MAX_BYTES + 1);
    } catch (NoSuchFileException e) {
      throw new ConfigException(
          file
              + ": no such file; name the configuration with -c FILE, or write one with `turnout init`",
          e);
    } catch (IOException e) {
      throw new ConfigException(
          file + ": cannot be read; check that it is a file that this user may read", e);
    }
  }

  public static YamlText of(Path file) {
    return of(file, read(file));
  }

  /** The YAML library picks the encoding by the byte order mark: UTF-8 if there is none. */
  public static YamlText of(Path file, byte[] bytes) {
    if (bytes.length > MAX_BYTES) {
      throw new ConfigException(file + ": is larger than 1 MiB, the limit for a configuration");
    }
    try (YamlUnicodeReader reader = new YamlUnicodeReader(new ByteArrayInputStream(bytes))) {
      StringWriter text = new StringWriter();
      reader.transferTo(text);
      return new YamlText(file, text.toString());
    } catch (IOException e) {
      throw new ConfigException(file + ": is not UTF-8 text; save it as UTF-8", e);
    }
  }

  /** Parses the text. The library's errors quote the file, secrets included, so none is kept. */
  public MappingNode root() {
    try {
      YamlLimits.check(this);
      Node root =
          new Compose(SETTINGS).composeString(EnvironmentVariables.shield(text)).orElse(null);
      if (root instanceof MappingNode mapping) {
        return mapping;
      }
      throw error(
          root == null ? 1 : line(root.getStartMark()), "has no settings; start with 'routes:'");
    } catch (MarkedYamlEngineException e) {
      throw syntaxError(e);
    } catch (ReaderException e) {
      int control = Math.max(0, text.indexOf(e.getCodePoint()));
      throw error(
          text.substring(0, control).split("\n", -1).length,
          "has a control character; remove it, and save the file as UTF-8");
    } catch (YamlEngineException e) {
      throw error(
          1, "is not valid YAML 1.2; remove any % directive, and any list that stands as a key");
    } catch (IllegalArgumentException e) {
      throw error(1, "has a damaged YAML tag; quote any value that starts with !");
    }
  }

  public YamlText withText(CharSequence other) {
    return new YamlText(file, other.toString());
  }

  public ConfigException error(int line, String problemAndFix) {
    return new ConfigException(file + ":" + line + ": " + problemAndFix);
  }

  public static int line(Optional<Mark> mark) {
    return mark.map(Mark::getLine).orElse(0) + 1;
  }

  /**
   * Rejects a no-break space in place of a plain one, where it changes the nesting or turns a
   * comment into a value. It is not part of {@link #root}, since it must not stop a rollback.
   */
  void checkSpaces() {
    List<String> lines = text.lines().toList();
    for (int i = 0; i < lines.size(); i++) {
      if (MISPLACED_SPACE.matcher(lines.get(i)).lookingAt()) {
        throw error(
            i + 1, "has a no-break space, which comes from pasting; replace it with a plain one");
      }
    }
  }

  /** The aliases that stand for a scalar, in the file's order. */
  public List<AliasEvent> aliasesOf(ScalarNode scalar) {
    List<AliasEvent> aliases = new ArrayList<>();
    boolean meant = false;
    for (Event event : events()) {
      if (event instanceof NodeEvent node
          && node.getAnchor().isPresent()
          && node.getAnchor().equals(scalar.getAnchor())) {
        if (!(node instanceof AliasEvent alias)) {
          meant = index(node.getStartMark()) == index(scalar.getStartMark());
        } else if (meant) {
          aliases.add(alias);
        }
      }
    }
    return aliases;
  }

  /** The mark's offset in the text, in code points. */
  public static int index(Optional<Mark> mark) {
    return mark.orElseThrow().getIndex();
  }

  Iterable<Event> events() {
    return new Parse(SETTINGS).parseString(EnvironmentVariables.shield(text));
  }

  private ConfigException syntaxError(MarkedYamlEngineException e) {
    String said = e.getContext() + " " + e.getProblem();
    // An unclosed quote or bracket, or a missing colon, is noticed lines after it was typed.
    boolean opened = said.matches("(?s).*(quoted scalar|flow mapping|flow sequence|simple key).*");
    int line =
        line(opened && e.getContextMark().isPresent() ? e.getContextMark() : e.getProblemMark());
    String typed = text.lines().skip(line - 1L).findFirst().orElse("");
    return error(line, "is not valid YAML; " + fix(said, typed));
  }

  private static String fix(String said, String typed) {
    if (typed.contains("\u00A0")) {
      return "replace the no-break space, which comes from pasting, with a plain one";
    } else if (typed.startsWith("```")) {
      return "remove the Markdown fence";
    } else if (said.contains("TAB")) {
      return "indent with spaces, not tabs";
    } else if (said.contains("escape")) {
      return "put a value with backslashes in single quotes";
    } else if (said.contains("quoted scalar")) {
      return "close the quote";
    } else if (said.contains("alias") || said.contains("anchor")) {
      return "put a value that starts with '*' or '&' in quotes, or define the anchor first";
    } else if (said.contains("flow mapping") || said.contains("flow sequence")) {
      return "close the bracket, separate entries with commas, and quote values with , [ ] { }";
    } else if (said.contains("simple key")) {
      return "write 'name: value', with a space after the colon";
    } else if (said.contains("single document")) {
      return "keep one document, without a second '---'";
    }
    return "check the indentation, put a space after each key's colon, and quote a value that"
        + " holds ': ' or starts with a symbol";
  }
}
