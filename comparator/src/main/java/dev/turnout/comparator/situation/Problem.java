package dev.turnout.comparator.situation;

import dev.turnout.comparator.situation.Situation.Severity;

/** One thing that is wrong: in a few words, in full, and what to do about it. */
record Problem(Severity severity, String headline, String detail, String action) {}
