package dev.turnout.spring.support;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.util.ReflectionUtils;

/** Makes the starter's proxies. */
public final class Proxies {
  /** Marks an object that {@link #around} made. */
  public interface Instrumented {}

  private Proxies() {}

  /**
   * A proxy of the bean's own class where that can be extended, so that injection by class works.
   */
  public static Object around(Object bean, MethodInterceptor interceptor) {
    ProxyFactory factory = new ProxyFactory(bean);
    factory.setProxyTargetClass(!Modifier.isFinal(bean.getClass().getModifiers()));
    factory.addInterface(Instrumented.class);
    factory.addAdvice(interceptor);
    Object proxy = factory.getProxy(Thread.currentThread().getContextClassLoader());
    if (bean.getClass().isInstance(proxy)) {
      // A final method runs on the proxy itself, whose fields would be null.
      ReflectionUtils.doWithFields(
          bean.getClass(),
          field -> {
            if (!Modifier.isStatic(field.getModifiers()) && field.trySetAccessible()) {
              field.set(proxy, field.get(bean));
            }
          });
    }
    return proxy;
  }

  /**
   * A proxy that equals only itself, and has the text of {@code subject}. Arguments are never null.
   */
  public static <T> T of(Class<T> type, Object subject, InvocationHandler handler) {
    InvocationHandler complete =
        (proxy, method, arguments) -> {
          if (method.getDeclaringClass() != Object.class) {
            return handler.invoke(proxy, method, arguments == null ? new Object[0] : arguments);
          }
          return method.getName().equals("equals")
              ? (Object) (proxy == requireNonNull(arguments)[0])
              : method.invoke(subject);
        };
    return type.cast(
        Proxy.newProxyInstance(Proxies.class.getClassLoader(), new Class<?>[] {type}, complete));
  }

  /** Calls the method, and throws what it throws. */
  public static @Nullable Object call(Object target, Method method, Object[] arguments)
      throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getTargetException();
    }
  }
}
