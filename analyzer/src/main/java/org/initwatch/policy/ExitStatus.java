package org.initwatch.policy;

/** The statuses that initwatch ends with in place of the command's own. */
public final class ExitStatus {
  public static final int FINDING = 66;
  public static final int TIMEOUT = 124;
  public static final int OWN_FAILURE = 125;

  /** Only for the launcher, which knows whether the command passed. */
  public static final int INCOMPLETE = 3;

  private ExitStatus() {}
}
