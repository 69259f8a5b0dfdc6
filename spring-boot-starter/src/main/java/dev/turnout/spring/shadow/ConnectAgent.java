package dev.turnout.spring.shadow;

import java.lang.instrument.Instrumentation;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The Java agent of {@link ConnectHooks}. Its copy in the system class loader is the one that
 * counts, since the JDK's classes can reach only that. So it may use nothing but the JDK.
 */
public final class ConnectAgent {
  public static final List<Consumer<Object>> CHECKS = new CopyOnWriteArrayList<>();

  /** What a hooked method calls. */
  public static final Consumer<Object> HOOK =
      target -> CHECKS.forEach(check -> check.accept(target));

  public static volatile @Nullable Instrumentation instrumentation;

  private ConnectAgent() {}

  public static void agentmain(String options, Instrumentation given) {
    instrumentation = given;
  }
}
