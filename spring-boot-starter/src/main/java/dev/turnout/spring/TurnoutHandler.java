package dev.turnout.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a bean's method as the handler of a job type. It takes the payload, and optionally a {@link
 * dev.turnout.worker.JobContext}. Returning commits the job, a {@link
 * dev.turnout.worker.PermanentFailure} dead-letters it, and any other exception retries it.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface TurnoutHandler {
  /** The job type as {@code turnout explain} shows it, or {@code *} for all without a handler. */
  String value();

  /** The time limit of one attempt, such as {@code 30s}, in place of {@code turnout.timeout}. */
  String timeout() default "";
}
