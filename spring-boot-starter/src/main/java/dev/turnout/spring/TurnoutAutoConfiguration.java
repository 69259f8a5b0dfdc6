package dev.turnout.spring;

import dev.turnout.spring.jdbc.JobDataSources;
import dev.turnout.spring.support.TurnoutSettings;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** Starts a worker for the application's {@link TurnoutHandler} methods. */
@AutoConfiguration
@ConditionalOnBean(TurnoutSettings.class)
public final class TurnoutAutoConfiguration {
  @Bean
  WorkerLifecycle turnoutWorker(
      ConfigurableApplicationContext context,
      TurnoutSettings settings,
      JobDataSources dataSources) {
    return new WorkerLifecycle(context, settings, dataSources);
  }
}
