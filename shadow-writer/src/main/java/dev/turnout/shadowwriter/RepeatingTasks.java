package dev.turnout.shadowwriter;

import dev.turnout.common.Scheduler;

/** The name under which the app module still uses {@link Scheduler}. */
public final class RepeatingTasks extends Scheduler {}
