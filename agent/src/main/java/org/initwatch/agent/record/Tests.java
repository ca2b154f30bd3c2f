package org.initwatch.agent.record;

/** Records which JUnit Platform test is running. */
public final class Tests {
  private Tests() {}

  public static void testing(Object descriptor) {
    // A descriptor prints its unique id; no JUnit type is visible from here.
    String name = name(descriptor.toString());
    Holds holds = Holds.current();
    holds.tests = holds.tests << 1 | (name.isEmpty() ? 0 : 1);
    if (!name.isEmpty()) {
      Shim.begin(Shim.TEST, 0, name);
    }
  }

  public static void tested() {
    Holds holds = Holds.current();
    if ((holds.tests & 1) != 0) {
      Shim.end(Shim.TEST, false);
    }
    holds.tests >>>= 1;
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
