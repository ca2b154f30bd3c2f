package org.initwatch.agent;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.InvocationTargetException;
import java.util.zip.ZipFile;

/**
 * The entry point. It moves the rest of the agent into the boot loader and starts it there.
 *
 * <p>It names none of those classes in code, which would load them here instead. It alone is
 * compiled for Java 8.
 */
public final class Premain {
  private static boolean started;

  private Premain() {}

  public static void premain(String options, Instrumentation instrumentation) {
    // Under initwatch run, a JVM that has its own -javaagent is given the agent twice.
    if (started) {
      return;
    }
    started = true;
    // An exception from here would end the JVM.
    try (ZipFile jar = BootClasses.ownJar()) {
      BootClasses.define(jar, instrumentation);
      Class.forName("org.initwatch.agent.start.Startup", true, null)
          .getMethod("start", String.class, Instrumentation.class, ZipFile.class)
          .invoke(null, options == null ? "" : options, instrumentation, jar);
    } catch (InvocationTargetException e) {
      warn(e.getCause() == null ? e : e.getCause());
    } catch (UnsupportedClassVersionError e) {
      warn(new IllegalStateException("it needs Java 17 or later"));
    } catch (Exception | LinkageError e) {
      warn(e);
    }
  }

  private static void warn(Throwable cause) {
    boolean explained = cause instanceof IllegalStateException;
    System.err.println(
        "initwatch: the agent is off, and the program runs without it: "
            + (explained ? cause.getMessage() : cause));
  }
}
