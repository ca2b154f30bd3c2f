package org.initwatch.runtime.cpython;

import com.google.auto.service.AutoService;
import org.initwatch.event.Resource;
import org.initwatch.runtime.KnownRuntime;
import org.initwatch.runtime.RuntimeProbe;
import org.jspecify.annotations.Nullable;

/** The Python interpreter. */
@AutoService(KnownRuntime.class)
public final class CPythonRuntime implements KnownRuntime {
  static final Resource GIL = Resource.of("GIL", Resource.Kind.INTERPRETER_LOCK);

  @Override
  public RuntimeProbe newProbe() {
    return new CPythonProbe();
  }

  @Override
  public @Nullable String describe(Resource resource, String label) {
    return resource == GIL ? "the GIL" : null;
  }
}
