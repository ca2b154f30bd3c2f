package org.initwatch.agent.weave;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.ObjectStreamClass;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.jar.asm.ClassReader;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

class ApplicationWeaverTest {
  private final WeavingLoader loader = new WeavingLoader(Samples.class.getName());

  @Test
  void reportsEachMonitorOnEveryWayOut() throws Exception {
    assertEquals(1, call(Samples.NestedBlocks.class));
    assertEquals(
        List.of(
            "made", "made", "entering", "entering", "exited", "entering", "exited", "returning"),
        WeavingLoader.calls);
  }

  @Test
  void anExceptionStillReleasesEveryMonitorAndReachesItsHandler() throws Exception {
    assertEquals("false false thrown", call(Samples.Throwing.class));
    assertEquals(
        List.of("made", "made", "entering", "entering", "exited", "returning"),
        WeavingLoader.calls);
  }

  @Test
  void aTimedTryLockKeepsItsArgumentsAndItsResult() throws Exception {
    assertEquals(true, call(Samples.TimedTry.class));
    assertEquals(List.of("trying", "tried", "unlocked"), WeavingLoader.calls);
  }

  @Test
  void aStampedLockIsLeftAlone() throws Exception {
    assertEquals(false, call(Samples.Stamped.class));
    assertEquals(List.of("made", "entering", "returning"), WeavingLoader.calls);
  }

  @Test
  void anInitialiserThatCannotWaitIsLeftAlone() throws Exception {
    assertEquals(2, call(Samples.Constants.class));
    assertEquals(0, loader.woven);
  }

  @Test
  void anInitialiserThatWaitsForATaskIsWoven() throws Exception {
    for (Class<?> sample : HandOffSamples.Waiting.class.getDeclaredClasses()) {
      assertNotNull(weaveWithoutLocks(sample), sample.getName());
    }
  }

  @Test
  void anInitialiserThatOnlyKeepsConcurrentObjectsIsLeftAlone() throws Exception {
    for (Class<?> sample : HandOffSamples.Keeping.class.getDeclaredClasses()) {
      assertNull(weaveWithoutLocks(sample), sample.getName());
    }
  }

  @Test
  void aSubclassMadeByItsParentsInitialiserReportsItsUse() throws Exception {
    assertEquals(Samples.Child.class.getName(), call(Samples.Parent.class));
    assertEquals(
        List.of("initialising", "using", "using", "made", "initialised"),
        WeavingLoader.calls.subList(0, 5));
  }

  @Test
  void keepsTheDefaultSerialVersion() throws Exception {
    for (Class<?> type : List.of(Samples.Parent.class, Samples.Child.class)) {
      assertEquals(
          ObjectStreamClass.lookup(type).getSerialVersionUID(),
          ObjectStreamClass.lookup(loader.loadClass(type.getName())).getSerialVersionUID());
    }
    assertEquals(2, loader.woven);
  }

  @Test
  void aWholeLibraryStillPassesTheVerifier() throws Exception {
    WeavingLoader library = new WeavingLoader("net.bytebuddy.");
    File jar =
        new File(ClassReader.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (ZipFile zip = new ZipFile(jar)) {
      for (String name : zip.stream().map(ZipEntry::getName).toList()) {
        // Those for JNA need a library that is not here.
        if (name.matches("net/.*\\.class") && !name.contains("Jna")) {
          String className = name.substring(0, name.lastIndexOf('.')).replace('/', '.');
          // Asking for members links a class, and so verifies it.
          assertDoesNotThrow(() -> library.loadClass(className).getDeclaredConstructors(), name);
        }
      }
    }
    assertTrue(library.woven > 100, "woven: " + library.woven);
  }

  @Test
  void aClassThatCannotBeReadIsLeftToTheJvm() {
    assertNull(
        new Transformer(true).transform(loader, "a/Broken", null, null, new byte[] {1, 2, 3}));
  }

  private static byte @Nullable [] weaveWithoutLocks(Class<?> sample) {
    return ApplicationWeaver.weave(ClassFileLocator.ForClassLoader.read(sample), false, false);
  }

  private Object call(Class<?> sample) throws Exception {
    return ((Callable<?>) loader.loadClass(sample.getName()).getConstructor().newInstance()).call();
  }
}
