@NullMarked
package dev.turnout.bench.hooks;

import org.jspecify.annotations.NullMarked;
