@NullMarked
package dev.turnout.bench.deliver;

import org.jspecify.annotations.NullMarked;
