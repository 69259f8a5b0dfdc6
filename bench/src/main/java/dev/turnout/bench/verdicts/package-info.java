@NullMarked
package dev.turnout.bench.verdicts;

import org.jspecify.annotations.NullMarked;
