package dev.turnout.spring;

import dev.turnout.spring.effects.Clients;
import dev.turnout.spring.jdbc.AfterCommitDeferral;
import dev.turnout.spring.jdbc.HibernateCache;
import dev.turnout.spring.jdbc.JobCaches;
import dev.turnout.spring.jdbc.JobDataSources;
import dev.turnout.spring.listeners.KafkaOutcomes;
import dev.turnout.spring.listeners.RabbitOutcomes;
import dev.turnout.spring.shadow.ShadowAdmins;
import dev.turnout.spring.shadow.ShadowBeans;
import dev.turnout.spring.shadow.ShadowFirewall;
import dev.turnout.spring.shadow.ShadowProperties;
import dev.turnout.spring.shadow.ShadowStores;
import dev.turnout.spring.support.ApplicationCode;
import dev.turnout.spring.support.BootExtensions;
import dev.turnout.spring.support.Classes;
import dev.turnout.spring.support.Instrumentation;
import dev.turnout.spring.support.TurnoutSettings;
import dev.turnout.worker.OutcomeReporter;
import javax.sql.DataSource;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * Puts the starter's post-processors in place before any bean exists. An auto-configuration would
 * be too late for a shadow, whose migrations and early beans could already have acted.
 */
public final class TurnoutInitializer
    implements ApplicationContextInitializer<ConfigurableApplicationContext> {
  @Override
  public void initialize(ConfigurableApplicationContext context) {
    // Deferred, since other initializers may still add properties.
    context.addBeanFactoryPostProcessor(
        (BeanDefinitionRegistryPostProcessor) registry -> install(context, registry));
  }

  private static void install(
      ConfigurableApplicationContext context, BeanDefinitionRegistry registry) {
    if (!context.getEnvironment().getProperty("turnout.enabled", Boolean.class, true)) {
      ShadowFirewall.removeClosed();
      return;
    }
    TurnoutSettings settings = TurnoutSettings.read(context.getEnvironment());
    ConfigurableListableBeanFactory beans = context.getBeanFactory();
    BootExtensions boot = new BootExtensions(registry);
    ApplicationCode application = new ApplicationCode(beans);
    Instrumentation instrumentation = new Instrumentation(settings, application);
    JobDataSources dataSources = new JobDataSources(settings.isShadow());
    beans.registerSingleton("turnoutSettings", settings);
    beans.registerSingleton("turnoutDataSources", dataSources);
    beans.addBeanPostProcessor(instrumentation);

    if (settings.hasQueue()) {
      if (Classes.exists("org.springframework.transaction.TransactionExecutionListener")) {
        AfterCommitDeferral.install(instrumentation, dataSources);
      }
      instrumentation.beans(DataSource.class, dataSources::wrap);
      if (Classes.exists("org.hibernate.Session")
          && Classes.exists("org.springframework.orm.jpa.AbstractEntityManagerFactoryBean")) {
        HibernateCache.install(instrumentation, dataSources);
      }
      Clients.install(instrumentation, boot, settings);
      WorkerHealth.install(boot, () -> beans.getBean(WorkerLifecycle.class));
    }
    if (settings.isShadow()) {
      ShadowProperties.apply(context.getEnvironment());
      ShadowBeans.install(instrumentation);
      ShadowAdmins.install(instrumentation);
      ShadowStores.install(instrumentation, dataSources);
      ShadowFirewall firewall = new ShadowFirewall(application, instrumentation, settings);
      ((DefaultSingletonBeanRegistry) beans)
          .registerDisposableBean("turnoutFirewall", firewall::close);
    } else {
      if (settings.hasQueue()) {
        JobCaches.install(instrumentation, dataSources);
      }
      OutcomeReporter reporter = new OutcomeReporter(settings.properties(), settings.variables());
      registry.registerBeanDefinition("turnoutOutcomeReporter", closedWithContext(reporter));
      if (Classes.exists(
          "org.springframework.amqp.rabbit.config.AbstractRabbitListenerContainerFactory")) {
        RabbitOutcomes.install(instrumentation, beans, reporter);
      }
      if (Classes.exists(
          "org.springframework.kafka.config.AbstractKafkaListenerContainerFactory")) {
        KafkaOutcomes.install(instrumentation, reporter);
      }
    }
    ShadowFirewall.removeClosed();
  }

  private static BeanDefinition closedWithContext(AutoCloseable resource) {
    RootBeanDefinition definition = new RootBeanDefinition(resource.getClass());
    definition.setInstanceSupplier(() -> resource);
    definition.setLazyInit(false);
    definition.setAutowireCandidate(false);
    return definition;
  }
}
