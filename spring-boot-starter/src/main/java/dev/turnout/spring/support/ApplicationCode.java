package dev.turnout.spring.support;

import dev.turnout.worker.CurrentJob;
import java.util.List;
import java.util.function.Predicate;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.boot.autoconfigure.AutoConfigurationPackages;
import org.springframework.context.support.AbstractApplicationContext;

/** Tells the application's own classes from those of its libraries. */
public final class ApplicationCode {
  private final BeanFactory beans;
  private volatile List<String> packages = List.of();

  public ApplicationCode(BeanFactory beans) {
    this.beans = beans;
  }

  /** Whether the class is in or below the package of the {@code @SpringBootApplication}. */
  public boolean has(String className) {
    if (packages.isEmpty() && AutoConfigurationPackages.has(beans)) {
      packages = AutoConfigurationPackages.get(beans).stream().map(name -> name + ".").toList();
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

  public static boolean isStartingOrStopping() {
    return isOnStack(ApplicationCode::startsOrStops);
  }

  private static boolean startsOrStops(StackWalker.StackFrame frame) {
    return frame.getClassName().equals(AbstractApplicationContext.class.getName())
        && (frame.getMethodName().equals("refresh") || frame.getMethodName().equals("doClose"));
  }

  public static boolean isOnStack(Predicate<StackWalker.StackFrame> wanted) {
    return StackWalker.getInstance().walk(frames -> frames.anyMatch(wanted));
  }
}
