package dev.turnout.shadowwriter.outcomes;

import java.util.List;

/** How many outcome lines were accepted or bad, with the place and cause of the first bad ones. */
public record IngestResult(long accepted, long bad, List<String> problems) {}
