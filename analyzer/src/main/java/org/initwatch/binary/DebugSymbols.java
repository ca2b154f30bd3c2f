package org.initwatch.binary;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** What was stripped from an object, and kept elsewhere. Nothing is read until it is asked for. */
public final class DebugSymbols {
  private final ElfFile object;
  private final DebugSearch search;
  private boolean hasSearched;
  private DebugSearch.@Nullable Found found;

  public DebugSymbols(ElfFile object, DebugSearch search) {
    this.object = object;
    this.search = search;
  }

  /** The name of the function or variable at an address of the object's file, or empty. */
  public String nameAt(long address) {
    DebugSearch.Found separate = separate();
    ElfFile.Symbol symbol = separate == null ? null : separate.elf().symbolAt(address);
    if (symbol == null) {
      symbol = object.miniDebugInfo().symbolAt(address);
    }
    return symbol == null ? "" : symbol.name();
  }

  /** The separate debug file, if there is one of the object's build. */
  public @Nullable Path file() {
    DebugSearch.Found separate = separate();
    return separate == null ? null : separate.path();
  }

  private DebugSearch.@Nullable Found separate() {
    if (!hasSearched) {
      found = search.find(object);
      hasSearched = true;
    }
    return found;
  }
}
