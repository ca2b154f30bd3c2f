package org.initwatch.agent.weave;

import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.IntSupplier;

/** Initialisers that call nothing but the JDK. They are scanned, and never run. */
final class HandOffSamples {
  private HandOffSamples() {}

  interface Waiting {
    interface Stage {
      int VALUE = CompletableFuture.supplyAsync(() -> 1).join();
    }

    interface Task {
      int VALUE = ForkJoinPool.commonPool().submit(() -> 1).join();
    }

    interface BulkOperation {
      int SUM = new ConcurrentHashMap<String, Integer>().reduceValues(1, Integer::sum);
    }

    interface InALambda {
      Optional<Integer> VALUE =
          Optional.of(1).map(one -> CompletableFuture.supplyAsync(() -> one).join());
    }

    final class ParallelArray {
      static final int[] SQUARES = new int[100];

      static {
        Arrays.parallelSetAll(SQUARES, i -> i * i);
      }

      private ParallelArray() {}
    }

    enum InAConstructor {
      INSTANCE;

      final int value = CompletableFuture.supplyAsync(() -> 1).join();
    }
  }

  interface Keeping {
    interface Fields {
      Map<String, String> CACHE = new ConcurrentHashMap<>();
      long FIRST = new AtomicLong().incrementAndGet();
      long PATIENCE = TimeUnit.SECONDS.toMillis(1);
      CountDownLatch READY = new CountDownLatch(1);
      ExecutorService POOL = Executors.newCachedThreadPool();
      Lock READING = new ReentrantReadWriteLock().readLock();
      IntSupplier ONE = () -> 1;
    }

    enum WaitsOnlyWhenCalled {
      INSTANCE;

      int value() {
        return CompletableFuture.supplyAsync(() -> 1).join();
      }
    }
  }
}
