package dev.turnout.common;

import java.util.concurrent.ThreadFactory;

/** Threads that do not keep the process alive, so that a call that hangs cannot block its exit. */
public final class DaemonThreads {
  private DaemonThreads() {}

  public static ThreadFactory named(String name) {
    return work -> {
      Thread thread = new Thread(work, name);
      thread.setDaemon(true);
      return thread;
    };
  }
}
