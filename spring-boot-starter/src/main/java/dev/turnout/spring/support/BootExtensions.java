package dev.turnout.spring.support;

import java.lang.reflect.InvocationHandler;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;

/**
 * Implements interfaces that Boot 3 and Boot 4 keep in different packages, so one jar serves both.
 */
public final class BootExtensions {
  private final BeanDefinitionRegistry registry;

  public BootExtensions(BeanDefinitionRegistry registry) {
    this.registry = registry;
  }

  /**
   * Adds a bean whose one abstract method is {@code body}, if the application has the interface.
   */
  public void implement(String beanName, String interfaceName, InvocationHandler body) {
    Classes.find(interfaceName)
        .ifPresent(
            type -> {
              RootBeanDefinition definition = new RootBeanDefinition(type);
              definition.setInstanceSupplier(
                  () ->
                      Proxies.of(
                          type,
                          body,
                          (proxy, method, arguments) ->
                              method.isDefault()
                                  ? InvocationHandler.invokeDefault(proxy, method, arguments)
                                  : body.invoke(proxy, method, arguments)));
              registry.registerBeanDefinition(beanName, definition);
            });
  }
}
