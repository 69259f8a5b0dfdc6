/** The shadow lane, which delivers copies of messages without slowing live traffic. */
@NullMarked
package dev.turnout.router.shadow;

import org.jspecify.annotations.NullMarked;
