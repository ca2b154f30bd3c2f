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
  private static final int OWN_FAILURE = 125;

  private static boolean defined;
  private static boolean started;

  private Premain() {}

  public static void premain(String options, Instrumentation instrumentation) {
    // Under initwatch run, a JVM that has its own -javaagent is given the agent twice.
    if (!defined) {
      start(options, false, instrumentation);
      if (!started && ("," + options).contains(",gate")) {
        System.err.println("initwatch: a gate must not pass unwatched, so the JVM ends here");
        Runtime.getRuntime().halt(OWN_FAILURE);
      }
    }
  }

  /** For {@code jcmd}. After a mistake in the options it may be tried again. */
  public static synchronized void agentmain(String options, Instrumentation instrumentation) {
    if (started) {
      System.err.println("initwatch: the agent is on already, and keeps its options");
    } else {
      start(options, true, instrumentation);
    }
  }

  private static void start(String options, boolean isLate, Instrumentation instrumentation) {
    // An exception from here would end the JVM.
    try (ZipFile jar = BootClasses.ownJar()) {
      if (!defined) {
        defined = true;
        BootClasses.define(jar, instrumentation);
      }
      Class.forName("org.initwatch.agent.start.Startup", true, null)
          .getMethod("start", String.class, boolean.class, Instrumentation.class, ZipFile.class)
          .invoke(null, options == null ? "" : options, isLate, instrumentation, jar);
      started = true;
    } catch (InvocationTargetException e) {
      warn(e.getCause() == null ? e : e.getCause());
    } catch (UnsupportedClassVersionError e) {
      warn(
          new IllegalStateException(
              "Java's waits are not read before Java 17, and this is "
                  + System.getProperty("java.version")));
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
