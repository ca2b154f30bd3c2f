package org.initwatch.store.queue;

/** What must be set before any Chronicle class loads. Each class that uses one calls this first. */
final class ChronicleSettings {
  private ChronicleSettings() {}

  // It would report usage over the network, and read ./system.properties.
  static void apply() {
    System.setProperty("chronicle.analytics.disable", "true");
    System.setProperty("chronicle.announcer.disable", "true");
    System.setProperty("system.properties", "/dev/null");
    System.setProperty("chronicle.disk.monitor.disable", "true");
    System.setProperty("jvm.resource.tracing", "false");
    // It would make scratch folders that a queue never uses, in $TMPDIR or the working folder.
    System.setProperty("project.build.directory", "/dev/null");
  }
}
