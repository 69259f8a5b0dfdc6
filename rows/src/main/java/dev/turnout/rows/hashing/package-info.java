/** Puts keyed hashes in place of the personal data in an outcome, before it is stored. */
@NullMarked
package dev.turnout.rows.hashing;

import org.jspecify.annotations.NullMarked;
