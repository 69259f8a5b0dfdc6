package dev.turnout.spring.support;

import dev.turnout.worker.CurrentJob;
import java.lang.StackWalker.Option;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.context.annotation.ScannedGenericBeanDefinition;
import org.springframework.context.support.AbstractApplicationContext;
import org.springframework.util.ClassUtils;

/** Tells the application's own classes from those of its libraries. */
public final class ApplicationCode {
  private final ConfigurableListableBeanFactory beans;
  private volatile List<String> packages = List.of();

  public ApplicationCode(ConfigurableListableBeanFactory beans) {
    this.beans = beans;
  }

  /**
   * Whether the class is in or below the package of the {@code @SpringBootApplication} or of a
   * scanned component.
   */
  public boolean has(String className) {
    if (packages.isEmpty() && AutoConfigurationPackages.has(beans)) {
      Stream<String> scanned =
          Arrays.stream(beans.getBeanDefinitionNames())
              .map(beans::getBeanDefinition)
              .filter(ScannedGenericBeanDefinition.class::isInstance)
              .map(ScannedGenericBeanDefinition.class::cast)
              .map(component -> ClassUtils.getPackageName(component.getMetadata().getClassName()));
      packages =
          Stream.concat(AutoConfigurationPackages.get(beans).stream(), scanned)
              .distinct()
              .map(name -> name + ".")
              .toList();
    }
    return packages.stream().anyMatch(className::startsWith);
  }

  /**
   * Whether this thread works for a job or for the application, and not for a library alone. The
   * {@code main} method, which is below all of startup, does not count.
   */
  public boolean isCalling() {
    return CurrentJob.get().isPresent() || isOnStack(frame -> has(frame.getClassName()));
  }

  /** The calls that the application's innermost one has led to, from the innermost outwards. */
  public List<StackWalker.StackFrame> libraryFrames() {
    // A method reference that the application hands to a library has only a hidden frame.
    return StackWalker.getInstance(Set.of(Option.RETAIN_CLASS_REFERENCE, Option.SHOW_HIDDEN_FRAMES))
        .walk(
            frames ->
                frames
                    .takeWhile(frame -> !startsOrStops(frame) && !has(frame.getClassName()))
                    .toList());
  }

  private static boolean startsOrStops(StackWalker.StackFrame frame) {
    return frame.getClassName().equals(AbstractApplicationContext.class.getName())
        && frame.getMethodName().matches("refresh|doClose|destroyBeans");
  }

  /** Whether a frame matches as {@code class.method}. Those below startup do not count. */
  public static boolean isOnStack(Pattern wanted) {
    return isOnStack(
        frame -> wanted.matcher(frame.getClassName() + "." + frame.getMethodName()).matches());
  }

  private static boolean isOnStack(Predicate<StackWalker.StackFrame> wanted) {
    return StackWalker.getInstance()
        .walk(frames -> frames.takeWhile(frame -> !startsOrStops(frame)).anyMatch(wanted));
  }
}
