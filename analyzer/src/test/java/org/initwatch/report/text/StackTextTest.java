package org.initwatch.report.text;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.initwatch.event.Frame;
import org.initwatch.event.Frames;
import org.initwatch.finding.Act;
import org.initwatch.finding.Finding;
import org.junit.jupiter.api.Test;

class StackTextTest {
  @Test
  void onlyALongNameIsShortened() {
    String arguments =
        "std::pair<std::vector<int, std::allocator<int> >, std::basic_string<char> >";

    assertEquals("Pool<int>::run(int)", StackText.shortened("Pool<int>::run(int)"));
    assertEquals("Pool<...>::run(int)", StackText.shortened("Pool<" + arguments + ">::run(int)"));
    assertEquals("Task<...>", StackText.shortened("Task<void "));
  }

  @Test
  void aLongClassKeepsItsInitialiser() {
    String name = "Outer$".repeat(15) + "Holder.<clinit>";

    assertEquals(name, StackText.shortened(name));
  }

  @Test
  void recursionAndTheLoadersMachineryAreFolded() {
    List<Frame> stack =
        Frames.of(
            "liba.so:walk:",
            "liba.so:walk:",
            "libc.so.6:_dl_catch_exception:",
            "libc.so.6:dlopen:");

    assertEquals(
        List.of("    walk in liba.so, 2 times", "    dlopen in libc.so.6"),
        StackText.of(new Finding.Actor(1, "main", Act.of(Act.Verb.RUNS), stack)));
  }
}
