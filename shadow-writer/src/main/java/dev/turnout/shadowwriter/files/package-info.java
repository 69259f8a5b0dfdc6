/** Follows consumers' outcome files through rotation, on any number of replicas. */
@NullMarked
package dev.turnout.shadowwriter.files;

import org.jspecify.annotations.NullMarked;
