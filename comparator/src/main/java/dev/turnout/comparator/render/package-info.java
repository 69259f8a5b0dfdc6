/** Lays a report out once, and renders it as HTML, Markdown or plain text. */
@NullMarked
package dev.turnout.comparator.render;

import org.jspecify.annotations.NullMarked;
