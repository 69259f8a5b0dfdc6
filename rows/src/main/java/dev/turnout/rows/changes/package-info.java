/** Compares what a live attempt and its rewound shadow changed and called. */
@NullMarked
package dev.turnout.rows.changes;

import org.jspecify.annotations.NullMarked;
