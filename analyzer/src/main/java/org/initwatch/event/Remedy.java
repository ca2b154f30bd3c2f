package org.initwatch.event;

/** What came of running a deadlocked command again, with the workaround of its report. */
public enum Remedy {
  NOT_TRIED,
  /** The call could not be put into the program. */
  NOT_APPLIED,
  HELPED,
  /** It did not hang, but its exit status was not that of a run that passes. */
  FAILED_OTHERWISE,
  DID_NOT_FINISH,
  DID_NOT_HELP
}
