package org.initwatch.runtime.allocators;

import com.google.auto.service.AutoService;
import org.initwatch.runtime.KnownRuntime;
import org.initwatch.runtime.RuntimeProbe;

/** Replacements for malloc that have locks of their own. */
@AutoService(KnownRuntime.class)
public final class AllocatorRuntime implements KnownRuntime {
  @Override
  public RuntimeProbe newProbe() {
    return new BackoffLockProbe();
  }
}
