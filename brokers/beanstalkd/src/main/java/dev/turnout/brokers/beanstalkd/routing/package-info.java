/** Moving jobs between tubes, putting copies, and reclaiming a tube's backlog. */
@NullMarked
package dev.turnout.brokers.beanstalkd.routing;

import org.jspecify.annotations.NullMarked;
