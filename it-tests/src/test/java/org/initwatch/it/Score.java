package org.initwatch.it;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestWatcher;

/** Prints each result of a slow class of tests as it comes, and then how many were right. */
final class Score implements TestWatcher, AfterAllCallback {
  private final String where;
  private final AtomicInteger right = new AtomicInteger();
  private final List<String> others = new CopyOnWriteArrayList<>();

  Score(String where) {
    this.where = where;
  }

  @Override
  public void testSuccessful(ExtensionContext test) {
    right.incrementAndGet();
    System.out.println("right   " + test.getDisplayName());
  }

  @Override
  public void testFailed(ExtensionContext test, Throwable cause) {
    note("WRONG   " + test.getDisplayName());
    System.out.println(String.valueOf(cause.getMessage()).indent(8));
  }

  @Override
  public void testAborted(ExtensionContext test, Throwable cause) {
    note("skipped " + test.getDisplayName() + ": " + cause.getMessage());
  }

  private void note(String result) {
    others.add(result);
    System.out.println(result);
  }

  @Override
  public void afterAll(ExtensionContext tests) {
    System.out.printf(
        "Score %s: %d of %d right%n", where, right.get(), right.get() + others.size());
    others.forEach(System.out::println);
  }
}
