package dev.turnout.shadowwriter.files;

import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.PathMatcher;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the files of one {@code outcomes} pattern. Wildcards in the base folder are literal. */
final class OutcomeGlob {
  private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");
  private static final Pattern ARCHIVE = Pattern.compile("\\.(gz|bz2|xz|zst|zip)$");

  private final Path base;
  private final PathMatcher matcher;
  private final int depth;

  OutcomeGlob(Path folder, String glob) {
    Matcher wildcard = WILDCARD.matcher(glob);
    boolean literal = !wildcard.find() || Files.exists(folder.resolve(glob));
    int split = literal ? glob.length() : glob.lastIndexOf('/', wildcard.start()) + 1;
    String pattern = glob.substring(split);
    base = folder.resolve(glob.substring(0, split)).normalize();
    // As in a shell, **/ also matches no folder at all.
    String rule = pattern.contains("{") ? pattern : pattern.replace("**/", "{**/,}");
    matcher = base.getFileSystem().getPathMatcher("glob:" + rule);
    depth = literal ? 0 : pattern.contains("**") ? Integer.MAX_VALUE : pattern.split("/").length;
  }

  boolean matches(Path file) {
    return file.startsWith(base) && matcher.matches(base.relativize(file));
  }

  /** Lists the matching files, except log rotation's archives, whose lines were already read. */
  List<LogFile> files(Runnable progress) throws IOException {
    List<LogFile> files = new ArrayList<>();
    Files.walkFileTree(
        base,
        Set.of(FileVisitOption.FOLLOW_LINKS),
        depth,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            progress.run();
            if (attributes.isRegularFile()
                && matches(file)
                && (depth == 0 || !ARCHIVE.matcher(file.toString()).find())) {
              files.add(LogFile.of(file, attributes));
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
            progress.run();
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException e) throws IOException {
            if (e instanceof NoSuchFileException || e instanceof FileSystemLoopException) {
              return FileVisitResult.CONTINUE;
            }
            throw e;
          }
        });
    files.sort(Comparator.comparing(LogFile::path));
    return files;
  }
}
