package org.initwatch.cli;

/** One thing that {@code doctor} looked at. The remedy is empty when all is well. */
record Check(Result result, String subject, String found, String remedy) {

  enum Result {
    OK("ok"),
    /** Something is less than it could be, and hangs are still found. */
    NOTE("note"),
    FAIL("FAIL");

    final String word;

    Result(String word) {
      this.word = word;
    }
  }

  static Check ok(String subject, String found) {
    return new Check(Result.OK, subject, found, "");
  }

  static Check note(String subject, String found, String remedy) {
    return new Check(Result.NOTE, subject, found, remedy);
  }

  static Check fail(String subject, String found, String remedy) {
    return new Check(Result.FAIL, subject, found, remedy);
  }

  String text() {
    return String.format("%-5s %-14s %s%n", result.word, subject, found)
        + (remedy.isEmpty() ? "" : String.format("%-20s %s%n", "", remedy));
  }
}
