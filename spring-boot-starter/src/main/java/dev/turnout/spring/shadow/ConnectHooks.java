package dev.turnout.spring.shadow;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import javax.management.JMException;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * Has every outgoing connection of this JVM checked before it is made. No service interface of the
 * JDK sees them all, so this loads an agent that changes the classes which connect.
 */
final class ConnectHooks {
  /** Refuses a connection by throwing. */
  interface Check {
    /**
     * @param target a socket's address, a datagram, or a pool that is about to lend a connection
     */
    void before(@Nullable Object target) throws Exception;
  }

  private static @Nullable List<Consumer<Object>> checks;
  private static volatile @Nullable ConnectTransformer transformer;

  private ConnectHooks() {}

  /** Returns what removes the check again. */
  static synchronized Runnable add(Check check)
      throws IOException, JMException, ReflectiveOperationException, UnmodifiableClassException {
    if (checks == null) {
      checks = install();
    }
    List<Consumer<Object>> all = checks;
    Consumer<Object> added = target -> ConnectHooks.<RuntimeException>run(check, target);
    all.add(added);
    return () -> all.remove(added);
  }

  /** Has that kind of pool checked as it lends. False if that cannot be done. */
  static boolean addPool(Class<?> pool) {
    return requireNonNull(transformer).addPool(pool);
  }

  /** The hooked method declares the exception, so its callers clean up as after any other. */
  @SuppressWarnings("unchecked")
  private static <E extends Exception> void run(Check check, Object target) throws E {
    try {
      check.before(target);
    } catch (Exception e) {
      throw (E) e;
    }
  }

  @SuppressWarnings("unchecked")
  private static List<Consumer<Object>> install()
      throws IOException, JMException, ReflectiveOperationException, UnmodifiableClassException {
    // Unlike the attach API, this command is also in a JRE, and may name its own process.
    Object answer =
        ManagementFactory.getPlatformMBeanServer()
            .invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "jvmtiAgentLoad",
                new Object[] {new String[] {"\"" + agentJar() + "\""}},
                new String[] {String[].class.getName()});
    Class<?> agent = ClassLoader.getSystemClassLoader().loadClass(ConnectAgent.class.getName());
    if (!(agent.getField("instrumentation").get(null) instanceof Instrumentation jvm)) {
      throw new IOException(String.valueOf(answer));
    }
    transformer = ConnectTransformer.applyTo(jvm);
    return (List<Consumer<Object>>) agent.getField("CHECKS").get(null);
  }

  private static Path agentJar() throws IOException {
    Manifest manifest = new Manifest();
    Attributes attributes = manifest.getMainAttributes();
    attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    attributes.putValue("Agent-Class", ConnectAgent.class.getName());
    attributes.putValue("Can-Retransform-Classes", "true");
    String entry = ConnectAgent.class.getName().replace('.', '/') + ".class";
    Path file = Files.createTempFile("turnout-shadow", ".jar");
    file.toFile().deleteOnExit();
    try (JarOutputStream jar = new JarOutputStream(Files.newOutputStream(file), manifest);
        InputStream code = requireNonNull(ConnectAgent.class.getResourceAsStream("/" + entry))) {
      jar.putNextEntry(new JarEntry(entry));
      code.transferTo(jar);
    }
    return file;
  }
}
