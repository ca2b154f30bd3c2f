/** Cycles of class initialisers that one thread walks, each by another route. */
class Cycles {
  static class Caller {
    static final Object VALUE = Callee.make();

    static Object make() {
      return new Object();
    }
  }

  static class Callee {
    static final Object VALUE = Caller.make();

    static Object make() {
      return VALUE;
    }
  }

  static void byCall() {
    Caller.make();
  }

  static class Reader {
    static final Object VALUE = Source.VALUE;
  }

  static class Source {
    static final Object VALUE = String.valueOf(Reader.VALUE);
  }

  static void byField() {
    System.out.println(Reader.VALUE);
  }

  static class Base {
    static final Base DEFAULT = new Derived();
  }

  static class Derived extends Base {}

  static void bySuperclass() {
    System.out.println(Base.DEFAULT != null);
  }

  static void bySuperclassFromTheSubclass() {
    new Derived();
  }

  static class Registry {
    static final Class<?> FOUND = named("Cycles$Provider");
  }

  static class Provider {
    static final Class<?> FOUND = named("Cycles$Registry");
  }

  private static Class<?> named(String name) {
    try {
      return Class.forName(name);
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    }
  }

  static void byReflection() {
    named("Cycles$Registry");
  }

  static class Binding {
    static {
      System.loadLibrary("cycles");
      findHandle();
    }

    static native void findHandle();

    static int size() {
      return Long.BYTES;
    }
  }

  static class Handle {
    static final int SIZE = Binding.size();
  }

  static void byJni() {
    Binding.size();
  }

  static class Sealed {
    static final Sealed ANONYMOUS = new Sealed() {};
    static final Sealed PRIVATE = new Hidden();

    private static class Hidden extends Sealed {}
  }

  enum Mode {
    FAST {
      @Override
      public String toString() {
        return "fast";
      }
    }
  }

  static void inTheJdksCompiler() {
    named("com.sun.tools.javac.code.Type");
  }

  static void throughAClassThatItsJarHides() {
    named("shapes.Codec");
  }

  static void throughAHiddenClassThatItsJarUsesElsewhere() {
    named("shapes.Shape");
  }

  static void throughClassesThatNobodyElseCanName() {
    System.out.println(Sealed.ANONYMOUS != Sealed.PRIVATE ? Mode.FAST : null);
  }

  
}
