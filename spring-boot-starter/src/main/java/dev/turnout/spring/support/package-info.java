/** Settings, proxies and the other plumbing that the starter's parts share. */
@NullMarked
package dev.turnout.spring.support;

import org.jspecify.annotations.NullMarked;
