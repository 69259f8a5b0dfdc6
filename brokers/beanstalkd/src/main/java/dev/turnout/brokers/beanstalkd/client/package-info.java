/** Beanstalkd's protocol, tubes and jobs, and the connections that put and reserve jobs. */
@NullMarked
package dev.turnout.brokers.beanstalkd.client;

import org.jspecify.annotations.NullMarked;
