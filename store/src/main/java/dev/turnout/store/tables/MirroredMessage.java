package dev.turnout.store.tables;

import dev.turnout.messages.Job;
import dev.turnout.messages.Message;
import java.time.Instant;

/** A mirrored message on its way into the store. */
public record MirroredMessage(Message message, Job job, Instant at) {}
