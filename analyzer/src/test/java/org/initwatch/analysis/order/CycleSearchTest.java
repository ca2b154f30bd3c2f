package org.initwatch.analysis.order;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.initwatch.event.Entry;
import org.initwatch.event.Event;
import org.initwatch.event.Hold;
import org.initwatch.event.Resource;
import org.initwatch.model.LockOrder.Request;
import org.initwatch.model.LockOrder.Use;
import org.initwatch.model.RunBuilder;
import org.junit.jupiter.api.Test;

/** The search, against one that tries everything. */
class CycleSearchTest {
  private static final int THREADS = 4;
  private static final int LOCKS = 5;

  @Property(seed = "1", tries = 1500)
  void predictsExactlyTheCyclesThatSomeChoiceOfRequestsCloses(@ForAll Random random) {
    RunBuilder builder = new RunBuilder();
    for (int i = random.nextInt(12); i >= 0; i--) {
      List<Hold> held = Stream.generate(() -> hold(random)).limit(1 + random.nextInt(2)).toList();
      builder.accept(
          new Entry(i, 1, 1 + random.nextInt(THREADS), new Event.Request(0, hold(random), held)));
    }
    List<Request> requests = builder.run().image(1).lockOrder().requests();
    Set<List<Long>> expected = new HashSet<>();
    tryAll(requests, new ArrayList<>(), expected);

    CycleSearch search = new CycleSearch(requests, cycle -> true);

    assertFalse(search.gaveUp());
    assertEquals(
        expected,
        search.cycles().stream().map(CycleSearchTest::locksOf).collect(Collectors.toSet()));
    assertEquals(expected.size(), search.cycles().size());
  }

  @Test
  void aLongChainOfLocksDoesNotHideTheCycleAtItsEnd() {
    RunBuilder builder = new RunBuilder();
    for (int i = 1; i <= 20_000; i++) {
      builder.accept(new Entry(i, 1, 1, new Event.Request(0, mutex(i + 1), List.of(mutex(i)))));
    }
    builder.accept(new Entry(0, 1, 2, new Event.Request(0, mutex(20_000), List.of(mutex(20_001)))));

    CycleSearch search =
        new CycleSearch(builder.run().image(1).lockOrder().requests(), cycle -> true);

    assertFalse(search.gaveUp());
    assertEquals(
        List.of(List.of(20_000L, 20_001L)),
        search.cycles().stream().map(CycleSearchTest::locksOf).toList());
  }

  private static void tryAll(List<Request> requests, List<Request> chosen, Set<List<Long>> found) {
    List<Long> locks = chosen.stream().map(request -> address(request.wanted())).toList();
    if (chosen.size() > 1 && Set.copyOf(locks).size() == locks.size() && waitInARing(chosen)) {
      found.add(fromSmallest(locks));
    }
    for (Request next : requests) {
      if (next.held().stream().noneMatch(held -> address(held) == address(next.wanted()))
          && chosen.stream().allMatch(earlier -> canBothWait(earlier, next))) {
        chosen.add(next);
        tryAll(requests, chosen, found);
        chosen.remove(chosen.size() - 1);
      }
    }
  }

  private static boolean waitInARing(List<Request> ring) {
    return IntStream.range(0, ring.size())
        .allMatch(i -> shutsOut(ring.get((i + 1) % ring.size()), ring.get(i).wanted()));
  }

  private static boolean canBothWait(Request one, Request other) {
    return one.moment().thread().tid() != other.moment().thread().tid()
        && other.held().stream().noneMatch(use -> shutsOut(one, use));
  }

  private static boolean shutsOut(Request holder, Use use) {
    return holder.held().stream()
        .anyMatch(
            held ->
                address(held) == address(use)
                    && (held.mode() == Resource.WRITE_LOCK || use.mode() == Resource.WRITE_LOCK));
  }

  private static List<Long> locksOf(List<CycleSearch.Edge> cycle) {
    return fromSmallest(cycle.stream().map(edge -> address(edge.held())).toList());
  }

  private static List<Long> fromSmallest(List<Long> ring) {
    List<Long> turned = new ArrayList<>(ring);
    Collections.rotate(turned, -ring.indexOf(Collections.min(ring)));
    return turned;
  }

  private static long address(Use use) {
    return use.lock().place().address();
  }

  private static Hold hold(Random random) {
    Resource mode = random.nextInt(3) == 0 ? Resource.READ_LOCK : Resource.WRITE_LOCK;
    return new Hold(mode, 1 + random.nextInt(LOCKS), 1, 0);
  }

  private static Hold mutex(long address) {
    return new Hold(Resource.MUTEX, address, 1, 0);
  }
}
