package org.initwatch.agent.record;

/** Records which JUnit Platform test is running. */
public final class Tests {
  private Tests() {}

  public static void testing(Object descriptor) {
    // A descriptor prints its unique id; no JUnit type is visible from here.
    Shim.begin(Shim.TEST, 0, name(descriptor.toString()));
  }

  public static void tested() {
    Shim.end(Shim.TEST, false);
  }

  /**
   * Turns {@code [engine:e]/[class:a.B]/[method:c(int)]} into {@code a.B.c}. An engine's own node
   * has no name.
   */
  static String name(String uniqueId) {
    StringBuilder name = new StringBuilder();
    for (int open = uniqueId.indexOf('['); open >= 0; open = uniqueId.indexOf('[', open + 1)) {
      int colon = uniqueId.indexOf(':', open);
      int close = uniqueId.indexOf(']', open);
      if (colon < 0 || close < colon) {
        break;
      }
      String type = uniqueId.substring(open + 1, colon);
      String value = uniqueId.substring(colon + 1, close);
      int parameters = value.indexOf('(');
      if (type.equals("engine")) {
        name.setLength(0);
      } else if (value.startsWith("#")) {
        name.append('[').append(value, 1, value.length()).append(']');
      } else {
        name.append(name.length() == 0 ? "" : type.equals("nested-class") ? "$" : ".");
        name.append(value, 0, parameters < 0 ? value.length() : parameters);
      }
    }
    return name.toString();
  }
}
