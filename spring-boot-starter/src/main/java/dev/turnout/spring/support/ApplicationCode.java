package dev.turnout.spring.support;

import dev.turnout.worker.CurrentJob;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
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
    return CurrentJob.get().isPresent()
        || StackWalker.getInstance()
            .walk(
                frames ->
                    frames
                        .takeWhile(frame -> !startsOrStops(frame))
                        .anyMatch(frame -> has(frame.getClassName())));
  }

  /** Whether this thread is creating or starting the context's beans. */
  public static boolean isStarting() {
    return StackWalker.getInstance()
        .walk(frames -> frames.filter(ApplicationCode::startsOrStops).findFirst())
        .filter(frame -> frame.getMethodName().equals("refresh"))
        .isPresent();
  }

  private static boolean startsOrStops(StackWalker.StackFrame frame) {
    return frame.getClassName().equals(AbstractApplicationContext.class.getName())
        && frame.getMethodName().matches("refresh|doClose|destroyBeans");
  }

  public static boolean isOnStack(Predicate<StackWalker.StackFrame> wanted) {
    return StackWalker.getInstance().walk(frames -> frames.anyMatch(wanted));
  }
}
