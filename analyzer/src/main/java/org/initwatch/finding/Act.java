package org.initwatch.finding;

import org.initwatch.event.Language;
import org.initwatch.event.Releaser;
import org.initwatch.event.Resource;
import org.initwatch.event.Wait;

/**
 * Something that a thread does, or would do.
 *
 * @param name the resource's label, or what the verb says it is
 * @param number the awaited thread or zero, or what the verb says it is
 * @param mark tells a lock from others where its name does not
 */
public record Act(Verb verb, Resource resource, String name, int number, Mark mark) {
  public Act(Verb verb, Resource resource, String name, int number) {
    this(verb, resource, name, number, Mark.NONE);
  }

  /**
   * Code that a lock goes by. Parts that are not known are empty.
   *
   * @param isMaker whether the code made the lock, and did not just take it
   * @param ordinal from 1 among locks that would otherwise read alike; or zero
   */
  public record Mark(boolean isMaker, String code, String file, int line, int ordinal) {
    public static final Mark NONE = new Mark(false, "", "", 0, 0);

    public boolean isTaker() {
      return !isMaker && !code.isEmpty();
    }

    public Mark numbered(int number) {
      return new Mark(isMaker, code, file, line, number);
    }
  }

  /** What is done. */
  public enum Verb {
    RUNS,
    WAITS,
    /** The same, with a time limit. */
    WAITS_A_WHILE,
    SPINS,
    /** The name is the call. */
    SLEEPS,
    /** The name is a path. */
    POLLS,
    /** The name is a system call. */
    RETRIES,
    /** The name is the call. */
    WAITS_FOR_RANKS,
    IS_STOPPED,
    /** The name is what its runtime keeps it for, or empty. */
    IDLES,
    IS_UNSEEN,
    HOLDS,
    /** The same, where the next step is the wait of this very code. */
    HOLDS_AS_IT_WAITS,
    HAS_NOT_RETURNED,
    RUNS_PENDING_CONSTRUCTORS,
    RUNS_EXIT_HANDLERS,
    FORKS,
    /** The number is the signal. */
    GETS_SIGNAL,
    /** The number is the signal. */
    DIED,
    /** The name is a library. */
    NEEDS,
    COULD_NOT_START,
    /** The name is a runtime. */
    STARTED,
    /** The name is a runtime. */
    DID_NOT_CALL,
    TAKES,
    WOULD_WAIT,
    /** The same, in a look-up that a virtual machine makes for it. */
    WOULD_WAIT_TO_LINK,
    WOULD_WAIT_FOR_EVER
  }

  /** For a step, which says itself where the lock is taken. */
  public Act withoutTaker() {
    return mark.isTaker()
        ? new Act(verb, resource, name, number, Mark.NONE.numbered(mark.ordinal))
        : this;
  }

  public static Act of(Verb verb) {
    return of(verb, "");
  }

  public static Act of(Verb verb, String name) {
    return of(verb, Resource.NONE, name);
  }

  public static Act of(Verb verb, int number) {
    return new Act(verb, Resource.NONE, "", number);
  }

  public static Act of(Verb verb, Resource resource, String label) {
    return new Act(verb, resource, label, 0);
  }

  /** What a thread was seen to do. */
  public static Act of(Wait wait) {
    boolean isNamed =
        wait.resource().language() == Language.PYTHON
            || wait.resource() == Resource.THREAD
            || wait.resource() == Resource.MUTEX;
    Verb verb =
        switch (wait.state()) {
          case RUNNING -> Verb.RUNS;
          case BLOCKED -> Verb.WAITS;
          case SPINNING, POLLING -> wait.isForGpu() ? Verb.WAITS : Verb.SPINS;
          case EXTERNAL ->
              wait.resource().kind().releaser() == Releaser.OUTSIDE
                  ? Verb.WAITS
                  : isNamed ? Verb.WAITS_A_WHILE : Verb.SLEEPS;
          case PAUSED -> isNamed ? Verb.WAITS : Verb.SLEEPS;
          case STOPPED -> Verb.IS_STOPPED;
          case HOUSEKEEPING -> Verb.IDLES;
        };
    return new Act(
        verb, wait.resource(), wait.label(), wait.owners().isEmpty() ? 0 : wait.owners().get(0));
  }
}
