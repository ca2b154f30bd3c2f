package org.initwatch.analysis.waits;

import java.util.Arrays;
import org.initwatch.event.Releaser;
import org.initwatch.event.Resource;
import org.initwatch.event.Signals;
import org.initwatch.event.Wait;
import org.initwatch.runtime.Stacks;

/**
 * The reasons to call it a fault when nobody is left to end a wait. Without one, threads that all
 * sleep may be a program that is done, and waits to be killed.
 */
enum FaultGround {
  OWNER_HAS_ENDED {
    @Override
    boolean holdsFor(WaitChain chain) {
      return chain.last().hasLostOwner();
    }
  },

  /** Nothing idles on a lock or an initialisation. */
  LOCK_IS_NEVER_RELEASED {
    @Override
    boolean holdsFor(WaitChain chain) {
      return chain.last().awaited().kind().releaser() == Releaser.ANY_THREAD;
    }
  },

  /** Seen only from time to time, a spin at a barrier or a busy lock may be a new one each time. */
  LIBRARY_LACKS_ITS_THREADS {
    @Override
    boolean holdsFor(WaitChain chain) {
      Node root = chain.last();
      boolean teamSleeps =
          root.waiting().state() == Wait.State.BLOCKED
              && root.awaited().kind() == Resource.Kind.TEAM_BARRIER
              && root.process().threads().stream().allMatch(Node::isStuck);
      return isLibrarysOwn(chain)
          && (chain.blocksLock() || root.process().isLoneFork() || teamSleeps);
    }
  },

  TASK_HAS_NO_THREAD {
    @Override
    boolean holdsFor(WaitChain chain) {
      return chain.last().awaited().kind() == Resource.Kind.TASK
          && (chain.blocksLock() || chain.isStartingOrExiting());
    }
  },

  /** Libraries call the program back all the time, so there the same function must be entered. */
  SPIN_IS_REENTERED {
    @Override
    boolean holdsFor(WaitChain chain) {
      Node root = chain.last();
      return root.awaited().kind() == Resource.Kind.FLAG
          && root.reentersLibrary()
          && (!root.process().isProgram(Stacks.waitingModule(root.frames()))
              || Stacks.reentersFunction(root.frames())
              || Stacks.isInSignalHandler(root.frames()));
    }
  },

  /** A program that handles SIGTERM may idle even then, but not in one of these ways. */
  DURING_START_OR_EXIT {
    @Override
    boolean holdsFor(WaitChain chain) {
      Node root = chain.last();
      return !isLibrarysOwn(chain)
          && chain.isStartingOrExiting()
          && (!mayAwaitTermination(chain)
              || chain.blocksLock()
              || root.reentersLibrary()
              || root.awaited().kind() == Resource.Kind.CONDITION);
    }
  },

  HOLDS_UP_A_LOCK {
    @Override
    boolean holdsFor(WaitChain chain) {
      return hasNoExcuse(chain) && chain.blocksLock();
    }
  },

  WAITS_FOR_PARENTS_THREAD {
    @Override
    boolean holdsFor(WaitChain chain) {
      ProcessState process = chain.last().process();
      return hasNoExcuse(chain) && process.isLoneFork() && !process.snapshot().idlesOnItsOwn();
    }
  },

  HANDLER_THREAD_WAITS {
    @Override
    boolean holdsFor(WaitChain chain) {
      return hasNoExcuse(chain) && chain.last().isHandlerThread();
    }
  };

  abstract boolean holdsFor(WaitChain chain);

  static boolean anyHoldsFor(WaitChain chain) {
    return Arrays.stream(values()).anyMatch(ground -> ground.holdsFor(chain));
  }

  private static boolean isLibrarysOwn(WaitChain chain) {
    return chain.last().awaited().kind().releaser() == Releaser.LIBRARY_THREAD;
  }

  private static boolean mayAwaitTermination(WaitChain chain) {
    return (chain.last().process().wakingSignals() & Signals.TERMINATION) != 0;
  }

  private static boolean hasNoExcuse(WaitChain chain) {
    return !isLibrarysOwn(chain) && !mayAwaitTermination(chain);
  }
}
