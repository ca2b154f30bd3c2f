package org.initwatch.model;

import java.util.List;

/** A place in a job of many processes, and the index of the variable that gave it. */
public record Rank(int source, int number) {
  private static final String EXECUTOR = "SPARK_EXECUTOR_ID=";

  /** Innermost launcher first: Slurm starts mpirun or Spark, and any may start torchrun. */
  private static final List<String> VARIABLES =
      List.of(
          "RANK=", EXECUTOR, "OMPI_COMM_WORLD_RANK=", "PMIX_RANK=", "PMI_RANK=", "SLURM_PROCID=");

  static final Rank NONE = new Rank(VARIABLES.size(), -1);

  /** The names of the variables that may give one. */
  public static List<String> variables() {
    return VARIABLES.stream().map(name -> name.replace("=", "")).toList();
  }

  /** For a {@code NAME=value}. */
  public static boolean isGivenBy(String setting) {
    return in(List.of(setting)).number >= 0;
  }

  static Rank in(List<String> environment) {
    for (int source = 0; source < VARIABLES.size(); source++) {
      String name = VARIABLES.get(source);
      for (String setting : environment) {
        if (setting.startsWith(name) && setting.substring(name.length()).matches("\\d{1,9}")) {
          return new Rank(source, Integer.parseInt(setting.substring(name.length())));
        }
      }
    }
    return NONE;
  }

  static boolean isOfExecutors(int source) {
    return source == VARIABLES.indexOf(EXECUTOR);
  }

  /** This, unless the other is from a launcher further in. */
  Rank or(Rank other) {
    return other.source < source ? other : this;
  }
}
