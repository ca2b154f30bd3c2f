import java.lang.foreign.Arena;
import java.lang.foreign.SymbolLookup;

class Panama {
  static void lookUp() {
    SymbolLookup.libraryLookup(System.getProperty("java.library.path") + "/libpair.so", Arena.global());
  }
}
