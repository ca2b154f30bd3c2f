package org.initwatch.runtime.valgrind;

import com.google.auto.service.AutoService;
import java.util.regex.Pattern;
import org.initwatch.runtime.KnownRuntime;
import org.initwatch.runtime.LibraryRole;
import org.initwatch.runtime.Naming;
import org.jspecify.annotations.Nullable;

/** The wrappers that valgrind's tools preload. */
@AutoService(KnownRuntime.class)
public final class ValgrindRuntime implements KnownRuntime {
  private static final Pattern LIBRARIES = Naming.libraries("vgpreload_\\w+");

  @Override
  public @Nullable LibraryRole roleOfLibrary(String fileName) {
    return LIBRARIES.matcher(fileName).matches() ? LibraryRole.SUPPORT : null;
  }
}
