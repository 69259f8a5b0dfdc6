package dev.turnout.testkit;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Constructor;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.DynamicTestInvocationContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.LifecycleMethodExecutionExceptionHandler;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.opentest4j.TestAbortedException;

/**
 * Under {@code scripts/test --quick}, skips each test at the moment when it would start a process,
 * so that no test needs a tag. The refusal often reaches JUnit wrapped, by a static initializer or
 * a future. This extension turns such a failure back into a skip.
 */
public final class QuickRun
    implements BeforeAllCallback,
        InvocationInterceptor,
        LifecycleMethodExecutionExceptionHandler,
        TestExecutionExceptionHandler {
  static final String REASON = "The quick run starts no server or other process";

  static RuntimeException refusal() {
    return new TestAbortedException(REASON);
  }

  /** Initializes the class here, since no extension sees what an argument source throws. */
  @Override
  public void beforeAll(ExtensionContext context) throws ClassNotFoundException {
    try {
      Class.forName(context.getRequiredTestClass().getName());
    } catch (LinkageError e) {
      if (isRefusal(e)) {
        throw new TestAbortedException(REASON);
      }
      throw e;
    }
  }

  @Override
  public <T> T interceptTestClassConstructor(
      Invocation<T> invocation,
      ReflectiveInvocationContext<Constructor<T>> constructor,
      ExtensionContext context)
      throws Throwable {
    try {
      return invocation.proceed();
    } catch (Throwable e) {
      throw isRefusal(e) ? new TestAbortedException(REASON) : e;
    }
  }

  @Override
  public void interceptDynamicTest(
      Invocation<Void> invocation, DynamicTestInvocationContext test, ExtensionContext context)
      throws Throwable {
    try {
      invocation.proceed();
    } catch (Throwable e) {
      throw skipOr(e, context);
    }
  }

  @Override
  public void handleTestExecutionException(ExtensionContext context, Throwable e) throws Throwable {
    throw skipOr(e, context);
  }

  @Override
  public void handleBeforeAllMethodExecutionException(ExtensionContext context, Throwable e)
      throws Throwable {
    throw skipOr(e, context);
  }

  @Override
  public void handleBeforeEachMethodExecutionException(ExtensionContext context, Throwable e)
      throws Throwable {
    throw skipOr(e, context);
  }

  @Override
  public void handleAfterEachMethodExecutionException(ExtensionContext context, Throwable e)
      throws Throwable {
    throw skipOr(e, context);
  }

  @Override
  public void handleAfterAllMethodExecutionException(ExtensionContext context, Throwable e)
      throws Throwable {
    throw skipOr(e, context);
  }

  /** The clean-up of a skipped test may fail too, on what its set-up never made. */
  private static Throwable skipOr(Throwable failure, ExtensionContext context) {
    boolean skipped = context.getExecutionException().filter(QuickRun::isRefusal).isPresent();
    return skipped || isRefusal(failure) ? new TestAbortedException(REASON) : failure;
  }

  /** Goes by the text, which is all that the JVM keeps of a static initializer's failure. */
  static boolean isRefusal(Throwable failure) {
    StringWriter trace = new StringWriter();
    failure.printStackTrace(new PrintWriter(trace));
    return trace.toString().contains(REASON);
  }
}
