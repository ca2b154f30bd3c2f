package org.initwatch.finding;

import java.util.Arrays;
import java.util.Optional;

/** The rules. Their ids are in fingerprints and baselines, and never change. */
public enum RuleId {
  INIT_REENTRY("init-reentry"),
  STARTUP_HOOK("startup-hook-reentry"),
  HANDLER_THREAD("handler-thread-wait"),
  SELF_WAIT("self-deadlock"),
  LOADER_CYCLE("loader-lock-cycle"),
  INIT_CYCLE("init-cycle"),
  LOCK_CYCLE("lock-cycle"),
  JVM_EXIT("jvm-exit-wait"),
  FORK_INHERITED("fork-inherited"),
  NO_RELEASER("no-releaser"),
  LOAD_CRASH("load-crash"),
  MISSING_LIBRARY("missing-library"),
  STALL("stall"),
  PENDING_CONSTRUCTORS("pending-constructors"),
  LOCK_ORDER("lock-order"),
  JOIN_UNDER_LOCK("join-under-lock"),
  STATIC_GIVES_UP("static-gives-up-gil"),
  CLASS_CYCLE("class-cycle");

  private final String id;

  RuleId(String id) {
    this.id = id;
  }

  public static Optional<RuleId> byId(String id) {
    return Arrays.stream(values()).filter(rule -> rule.id.equals(id)).findFirst();
  }

  public String id() {
    return id;
  }
}
