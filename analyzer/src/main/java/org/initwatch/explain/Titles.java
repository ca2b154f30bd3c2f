package org.initwatch.explain;

import org.initwatch.model.Names;
import org.initwatch.model.Operation;
import org.initwatch.model.Span;
import org.initwatch.runtime.Runtimes;

/** Names for what a thread is in the middle of, such as {@code libblas.so.3 constructor}. */
public final class Titles {
  private Titles() {}

  public static String of(Span span) {
    return of(span.operation());
  }

  public static String of(Operation operation) {
    String library = operation.library();
    String name = operation.name();
    return switch (operation.activity()) {
      case DLOPEN, DLMOPEN, JAVA_LOAD, PANAMA_LOOKUP ->
          loadFunction(operation)
              + (name.isEmpty() ? "(NULL)" : "(\"" + Names.stable(name, "") + "\")");
      case DLCLOSE -> "dlclose(" + library + ")";
      case CONSTRUCTOR -> library + " constructor";
      case EXIT -> "exit()";
      case JNI_ONLOAD -> (library.isEmpty() ? Names.fileName(name) : library) + " JNI_OnLoad";
      case CLASS_INIT -> name + ".<clinit>";
      case SHUTDOWN_HOOK -> "shutdown hook " + name;
      case TEST -> "test " + name;
      default -> (library + " " + Runtimes.toolFunction(operation.activity())).strip();
    };
  }

  /** The function that a load was made with. */
  public static String loadFunction(Operation load) {
    return switch (load.activity()) {
      case DLMOPEN -> "dlmopen";
      case JAVA_LOAD -> load.name().contains("/") ? "System.load" : "System.loadLibrary";
      case PANAMA_LOOKUP -> "libraryLookup";
      default -> "dlopen";
    };
  }
}
