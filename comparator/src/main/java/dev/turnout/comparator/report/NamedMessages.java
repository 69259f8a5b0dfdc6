package dev.turnout.comparator.report;

import java.util.List;

/** A count of messages, with the earliest of them as examples. */
public record NamedMessages(long count, List<MessageRef> examples) {}
