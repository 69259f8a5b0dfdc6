package dev.turnout.store;

import dev.turnout.messages.Job;
import dev.turnout.messages.Message;
import java.time.Instant;

/** A mirrored message on its way into the store. */
public record Copy(Message message, Job job, Instant at) {}
