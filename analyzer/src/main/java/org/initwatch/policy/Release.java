package org.initwatch.policy;

import java.util.Objects;

/** Which initwatch this is. */
public final class Release {
  public static final String VERSION =
      Objects.requireNonNullElse(
          Release.class.getPackage().getImplementationVersion(), "unpackaged");

  private Release() {}
}
