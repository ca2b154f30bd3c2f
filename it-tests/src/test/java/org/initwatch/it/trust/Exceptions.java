package org.initwatch.it.trust;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The differences that are expected, each with its reason. exceptions.txt explains the format. */
record Exceptions(List<Entry> entries) {
  /**
   * @param what a regular expression for a whole verdict, aspect or line of initwatch's
   */
  record Entry(String unit, String what, String reason) {}

  static Exceptions parse(String text) {
    List<Entry> entries = new ArrayList<>();
    String reason = "";
    for (String line : text.lines().toList()) {
      if (line.startsWith("#")) {
        continue;
      }
      if (line.isBlank()) {
        reason = "";
      } else if (!line.startsWith(" ")) {
        reason = (reason + " " + line).strip();
      } else {
        String[] fields = line.strip().split(" +", 2);
        if (reason.isEmpty() || fields.length < 2) {
          throw new IllegalArgumentException(
              "an exception needs a reason above it, a unit and what differs: " + line.strip());
        }
        entries.add(new Entry(fields[0], fields[1], reason));
      }
    }
    return new Exceptions(entries);
  }

  Optional<Entry> find(String unit, String what) {
    return entries.stream()
        .filter(entry -> entry.unit().equals(unit) && what.matches(entry.what()))
        .findFirst();
  }
}
