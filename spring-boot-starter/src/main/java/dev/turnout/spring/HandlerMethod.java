package dev.turnout.spring;

import dev.turnout.connections.ConfigException;
import dev.turnout.spring.effects.Effects;
import dev.turnout.spring.jdbc.HeldMessages;
import dev.turnout.spring.jdbc.JobDataSources;
import dev.turnout.worker.JobContext;
import dev.turnout.worker.Worker;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.convert.DurationStyle;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ReflectionUtils;

/** A bean's method with {@link TurnoutHandler}. It is called through the bean's proxies. */
record HandlerMethod(Object bean, Method method, TurnoutHandler annotation) {
  static List<HandlerMethod> findAll(ConfigurableListableBeanFactory beans) {
    List<HandlerMethod> found = new ArrayList<>();
    for (String name : beans.getBeanNamesForType(Object.class)) {
      Class<?> type = AutoProxyUtils.determineTargetClass(beans, name);
      if (type == null
          || ScopedProxyUtils.isScopedTarget(name)
          || type.getName().startsWith("org.springframework.")) {
        continue;
      }
      MethodIntrospector.MetadataLookup<TurnoutHandler> lookup =
          method -> AnnotatedElementUtils.findMergedAnnotation(method, TurnoutHandler.class);
      MethodIntrospector.selectMethods(type, lookup)
          .forEach(
              (method, annotation) -> {
                check(method);
                Object bean = beans.getBean(name);
                found.add(
                    new HandlerMethod(
                        bean, AopUtils.selectInvocableMethod(method, bean.getClass()), annotation));
              });
    }
    return found;
  }

  private static void check(Method method) {
    Class<?>[] parameters = method.getParameterTypes();
    boolean takesPayload =
        (parameters.length == 1 || (parameters.length == 2 && parameters[1] == JobContext.class))
            && parameters[0] != JobContext.class;
    if (!takesPayload || !(method.getGenericParameterTypes()[0] instanceof Class)) {
      throw new ConfigException(
          method
              + " must take the payload, as a record or another type without type arguments, and then optionally a JobContext.");
    }
    if (method.getReturnType() != void.class
        || AnnotatedElementUtils.hasAnnotation(method, Async.class)
        || AnnotatedElementUtils.hasAnnotation(method.getDeclaringClass(), Async.class)) {
      throw new ConfigException(
          method + " must be void and not @Async, since its job is done when it returns.");
    }
  }

  void addTo(Worker worker) {
    ReflectionUtils.makeAccessible(method);
    Class<?> payload = method.getParameterTypes()[0];
    if (annotation.timeout().isEmpty()) {
      worker.handle(annotation.value(), payload, this::invoke);
    } else {
      worker.handle(
          annotation.value(),
          payload,
          DurationStyle.detectAndParse(annotation.timeout()),
          this::invoke);
    }
  }

  private void invoke(Object payload, JobContext job) throws Exception {
    Object[] arguments =
        method.getParameterCount() == 1
            ? new Object[] {payload}
            : new Object[] {payload, Effects.noticingEffects(JobDataSources.noticingWrites(job))};
    try {
      method.invoke(bean, arguments);
    } catch (InvocationTargetException e) {
      ReflectionUtils.rethrowException(e.getTargetException());
    }
    JobDataSources.requireCommitsKept();
    HeldMessages.send();
  }
}
