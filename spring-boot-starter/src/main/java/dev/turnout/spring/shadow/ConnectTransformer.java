package dev.turnout.spring.shadow;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.ClassWriter;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.Opcodes;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.asm.Type;

/** Puts a call of {@link ConnectAgent#HOOK} at the start of each method that connects. */
final class ConnectTransformer implements ClassFileTransformer {
  private static final List<String> JDK =
      List.of(
          "java/net/Socket",
          "sun/nio/ch/SocketChannelImpl",
          "sun/nio/ch/AsynchronousSocketChannelImpl",
          "sun/nio/ch/DatagramChannelImpl");

  /** Its native transports use no socket of the JDK. SDKs bundle it under names of their own. */
  private static final String NETTY = "/channel/DefaultChannelPipeline$HeadContext";

  /** These also send to an address without connecting. */
  private static final Pattern NETTY_DATAGRAMS =
      Pattern.compile(".*/channel/\\w+/(Epoll|KQueue|I[oO]Uring)(Domain)?DatagramChannel");

  /** This one connects on threads of its own even when it starts late. */
  private static final String HIKARI = "com/zaxxer/hikari/HikariDataSource";

  private static final Set<String> CONNECTS = Set.of("connect", "blockingConnect", "send");

  private final Instrumentation jvm;
  private final Set<String> pools = ConcurrentHashMap.newKeySet();
  private final Set<String> hooked = ConcurrentHashMap.newKeySet();

  ConnectTransformer(Instrumentation jvm) {
    this.jvm = jvm;
    pools.add(HIKARI);
  }

  static ConnectTransformer applyTo(Instrumentation jvm)
      throws ClassNotFoundException, UnmodifiableClassException {
    for (String name : JDK) {
      Class.forName(name.replace('/', '.'), false, null);
    }
    ConnectTransformer transformer = new ConnectTransformer(jvm);
    jvm.addTransformer(transformer, true);
    for (Class<?> loaded : jvm.getAllLoadedClasses()) {
      if (transformer.connects(Type.getInternalName(loaded))) {
        jvm.retransformClasses(loaded);
      }
    }
    return transformer;
  }

  boolean addPool(Class<?> pool) {
    try {
      Class<?> lender = pool.getMethod("getConnection").getDeclaringClass();
      String name = Type.getInternalName(lender);
      if (pools.add(name)) {
        jvm.retransformClasses(lender);
      }
      return hooked.contains(name);
    } catch (NoSuchMethodException | UnmodifiableClassException | LinkageError e) {
      return false;
    }
  }

  private boolean connects(String type) {
    return JDK.contains(type)
        || type.endsWith(NETTY)
        || pools.contains(type)
        || (type.endsWith("DatagramChannel") && NETTY_DATAGRAMS.matcher(type).matches());
  }

  @Override
  public byte @Nullable [] transform(
      @Nullable ClassLoader loader,
      @Nullable String type,
      @Nullable Class<?> redefined,
      @Nullable ProtectionDomain domain,
      byte[] code) {
    if (type == null || !connects(type)) {
      return null;
    }
    try {
      return withHooks(type, code);
    } catch (RuntimeException e) {
      LoggerFactory.getLogger(ConnectTransformer.class)
          .error("A shadow cannot guard the connections of {}, so it refuses that class.", type, e);
      // After an exception the JVM would use the class as it is, but this one it cannot load.
      return new byte[1];
    }
  }

  private byte[] withHooks(String type, byte[] code) {
    ClassReader reader = new ClassReader(code);
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    reader.accept(
        new ClassVisitor(SpringAsmInfo.ASM_VERSION, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            MethodVisitor method =
                super.visitMethod(access, name, descriptor, signature, exceptions);
            int target = (access & Opcodes.ACC_STATIC) == 0 ? target(type, name, descriptor) : -1;
            if (target < 0) {
              return method;
            }
            return new MethodVisitor(SpringAsmInfo.ASM_VERSION, method) {
              @Override
              public void visitCode() {
                super.visitCode();
                callHook(method, target);
                hooked.add(type);
              }
            };
          }
        },
        0);
    if (!hooked.contains(type)) {
      throw new IllegalStateException("It has none of the expected methods.");
    }
    return writer.toByteArray();
  }

  /** The variable that holds what the method connects to, or -1 if it does not connect. */
  private int target(String type, String method, String descriptor) {
    if (pools.contains(type)) {
      return method.equals("getConnection") ? 0 : -1;
    } else if (method.equals("filterOutboundMessage")) {
      return 1;
    }
    int variable = 1;
    for (Type parameter : Type.getArgumentTypes(descriptor)) {
      if (CONNECTS.contains(method) && parameter.getClassName().endsWith("SocketAddress")) {
        return variable;
      }
      variable += parameter.getSize();
    }
    return -1;
  }

  /** By reflection, since a class of the JDK cannot link to one of the application. */
  private static void callHook(MethodVisitor code, int variable) {
    String loader = "java/lang/ClassLoader";
    String consumer = "java/util/function/Consumer";
    code.visitMethodInsn(
        Opcodes.INVOKESTATIC, loader, "getSystemClassLoader", "()Ljava/lang/ClassLoader;", false);
    code.visitLdcInsn(ConnectAgent.class.getName());
    call(code, loader, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;");
    code.visitLdcInsn("HOOK");
    call(code, "java/lang/Class", "getField", "(Ljava/lang/String;)Ljava/lang/reflect/Field;");
    code.visitInsn(Opcodes.ACONST_NULL);
    call(code, "java/lang/reflect/Field", "get", "(Ljava/lang/Object;)Ljava/lang/Object;");
    code.visitTypeInsn(Opcodes.CHECKCAST, consumer);
    code.visitVarInsn(Opcodes.ALOAD, variable);
    code.visitMethodInsn(
        Opcodes.INVOKEINTERFACE, consumer, "accept", "(Ljava/lang/Object;)V", true);
  }

  private static void call(MethodVisitor code, String owner, String method, String descriptor) {
    code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, owner, method, descriptor, false);
  }
}
