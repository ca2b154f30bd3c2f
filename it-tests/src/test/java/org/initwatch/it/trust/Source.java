package org.initwatch.it.trust;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** One kind of third-party software, taken from installed packages. */
interface Source {
  /** Selects it in {@code -Dtrust.sources}, and begins the names of its units. */
  String name();

  /** Builds what the units need in {@code folder}, which is empty, and lists them. */
  List<Unit> units(Path folder) throws Exception;

  /** A few short and steady units for every build; they need none of the large packages. */
  default List<Unit> sample(Path folder) throws Exception {
    return List.of();
  }

  /** How many units run at once for each core. It is higher where most of them sleep. */
  default int unitsPerCore() {
    return 1;
  }

  /** For one run of one unit. */
  default Duration limit() {
    return Duration.ofMinutes(3);
  }
}
