@NullMarked
package dev.turnout.bench.privacy;

import org.jspecify.annotations.NullMarked;
