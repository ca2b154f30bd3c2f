package org.initwatch.runtime.hotspot;

import com.google.auto.service.AutoService;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.initwatch.event.Resource;
import org.initwatch.finding.Situation;
import org.initwatch.finding.Workaround;
import org.initwatch.runtime.KnownRuntime;
import org.initwatch.runtime.LibraryRole;
import org.initwatch.runtime.Naming;
import org.initwatch.runtime.RuntimeProbe;
import org.jspecify.annotations.Nullable;

/** The JVM. A program cannot simply take its own locks in order, so they need other advice. */
@AutoService(KnownRuntime.class)
public final class HotSpotRuntime implements KnownRuntime {
  private static final Pattern VM = Naming.libraries("libjvm");
  private static final Pattern LIBRARIES = Naming.libraries("libjava|libjli|libinstrument");
  private static final Pattern JDK_CLASS =
      Pattern.compile(
          "(java|javax|jdk|sun|com\\.sun\\.(?!jna\\.)\\w+|org\\.(initwatch\\.agent|junit|apache\\.maven\\.surefire))\\..*");

  /** Whether the class is the JDK's, the test runner's or the agent's. */
  static boolean isJdkClass(String name) {
    return JDK_CLASS.matcher(name).matches();
  }

  @Override
  public Layer layer() {
    return Layer.VIRTUAL_MACHINE;
  }

  @Override
  public RuntimeProbe newProbe() {
    return new HotSpotProbe();
  }

  @Override
  public @Nullable LibraryRole roleOfLibrary(String fileName) {
    if (VM.matcher(fileName).matches()) {
      return LibraryRole.VIRTUAL_MACHINE;
    }
    return LIBRARIES.matcher(fileName).matches() ? LibraryRole.SUPPORT : null;
  }

  @Override
  public boolean isSupportClass(String className) {
    return isJdkClass(className);
  }

  @Override
  public @Nullable String describe(Resource resource, String label) {
    return JavaResources.describe(resource, label);
  }

  @Override
  public @Nullable String fix(Situation situation) {
    List<Resource> cycle = situation.awaited();
    if (cycle.contains(JavaResources.LIBRARY_LOCK) && cycle.contains(JavaResources.CLASS)) {
      return "a JNI_OnLoad needs a class whose initialiser loads a library: initialise that class before the load, or let JNI_OnLoad use no such class";
    }
    return cycle.size() > 1 && cycle.stream().allMatch(resource -> resource == JavaResources.CLASS)
        ? "move the static fields that need the other class into a holder class of their own"
        : null;
  }

  @Override
  public @Nullable Workaround workaround(Situation situation) {
    List<Resource> cycle = situation.awaited();
    // An initialiser that waits for a thread or a task hangs however early it runs.
    boolean isRace =
        cycle.size() > 1
            && Collections.disjoint(
                cycle, List.of(Resource.THREAD, JavaResources.TASK, Resource.CONDITION));
    return isRace && cycle.contains(JavaResources.CLASS) && !situation.className().isEmpty()
        ? new Workaround(Workaround.Kind.CALL_FIRST, "Class.forName", situation.className())
        : null;
  }
}
