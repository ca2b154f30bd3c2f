package org.initwatch.agent;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import org.initwatch.agent.record.ClassUses;
import org.initwatch.agent.record.HandOffs;
import org.initwatch.agent.record.Joins;
import org.initwatch.agent.record.Loads;
import org.initwatch.agent.record.Locks;
import org.initwatch.agent.record.Shim;
import org.initwatch.agent.record.StaticField;
import org.initwatch.agent.record.Tests;
import org.jspecify.annotations.Nullable;

/**
 * All that woven code calls. None of it lets a failure of the agent reach the application.
 *
 * <p>The build renames this class to {@code java.lang.InitwatchHooks}. Only {@code java.*} is found
 * through every class loader, OSGi's included, and readable from every module.
 */
public final class Hooks {
  private static boolean shimLoaded;

  private Hooks() {}

  /** Works once. Loading from {@code java.base} avoids the warning about native access. */
  public static synchronized void loadShim(String path) {
    if (!shimLoaded) {
      shimLoaded = true;
      System.load(path);
    }
  }

  public static void entering(@Nullable Object monitor, int site) {
    try {
      Locks.entering(monitor, site);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void exited(Object monitor) {
    try {
      Locks.exited(monitor);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void returning(int site) {
    try {
      Locks.returning(site);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void locking(@Nullable Object lock, int site) {
    try {
      Locks.locking(lock, site);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void trying(@Nullable Object lock, int site) {
    try {
      Locks.trying(lock, site);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void tried(boolean acquired) {
    try {
      Locks.tried(acquired);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void unlocked(Object lock) {
    try {
      Locks.unlocked(lock);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void made(Object lock) {
    try {
      Locks.made(lock);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void usingCondition(boolean signals) {
    try {
      Locks.usingCondition(signals);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void handingOff(@Nullable Object through, int how) {
    try {
      HandOffs.pass(through, how);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void handedOff(boolean succeeded, Object through, int how) {
    try {
      HandOffs.pass(succeeded ? through : null, how);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void initialising(int initialiser, int site) {
    try {
      ClassUses.initialising(initialiser, site);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void initialised(int initialiser, boolean threw) {
    try {
      ClassUses.initialised(initialiser, threw);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void using(int initialiser) {
    try {
      if (!ClassUses.isSettled(initialiser)) {
        ClassUses.using(initialiser);
      }
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void read(int field) {
    try {
      if (!StaticField.isSettled(field)) {
        ClassUses.read(field);
      }
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void named(boolean initialises, @Nullable Object loader, Class<?> type) {
    try {
      if (initialises) {
        ClassUses.reflected(type);
      }
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void reflecting(@Nullable Field field) {
    try {
      if (field != null && Modifier.isStatic(field.getModifiers())) {
        ClassUses.reflected(field.getDeclaringClass());
      }
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  /** The shim calls this one, by name. */
  public static void found(String className, long site) {
    try {
      ClassUses.found(className, site);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void loading(@Nullable Class<?> caller, @Nullable String name) {
    try {
      Loads.loading(caller, name);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void loaded(boolean threw) {
    try {
      Loads.loaded(threw);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void lockingLibrary(@Nullable Class<?> caller, String path) {
    try {
      Loads.lockingLibrary(caller, path);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void unlockedLibrary(boolean threw) {
    try {
      Loads.unlockedLibrary();
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void lookingUp(@Nullable String name) {
    try {
      Loads.lookingUp(name);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void lookedUp(boolean threw) {
    try {
      Loads.lookedUp(threw);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void threadStarting(Thread thread) {
    try {
      Shim.starting(thread);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void threadEnding() {
    try {
      Joins.threadEnding();
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void joined(Thread thread) {
    try {
      Joins.joined(thread);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void awaitingShutdownHook(Thread hook) {
    try {
      Shim.begin(Shim.SHUTDOWN_HOOK, 0, hook.getName());
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void shutdownHookEnded() {
    try {
      Shim.end(Shim.SHUTDOWN_HOOK, false);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void testing(Object descriptor) {
    try {
      Tests.testing(descriptor);
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  public static void tested() {
    try {
      Tests.tested();
    } catch (RuntimeException | LinkageError | VirtualMachineError e) {
      failed(e);
    }
  }

  private static void failed(Throwable failure) {
    // Running out of stack or memory is the application's affair, and it may well recover.
    if (!(failure instanceof VirtualMachineError)) {
      Shim.warnOnce("the agent failed, so Java events are missing", failure);
    }
  }
}
