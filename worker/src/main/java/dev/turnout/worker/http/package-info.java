/**
 * The HTTP client that handlers get: real and recorded when live, and answered from the recording
 * in shadow.
 */
@NullMarked
package dev.turnout.worker.http;

import org.jspecify.annotations.NullMarked;
