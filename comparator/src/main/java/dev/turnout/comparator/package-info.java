/** Builds reports on demand and each night, and writes them to files and a webhook. */
@NullMarked
package dev.turnout.comparator;

import org.jspecify.annotations.NullMarked;
