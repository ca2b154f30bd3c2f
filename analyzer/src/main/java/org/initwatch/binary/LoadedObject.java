package org.initwatch.binary;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * An ELF object in a process.
 *
 * @param path the name that it was loaded under
 * @param file where its file can be read now, if it can
 */
public record LoadedObject(
    String path, long base, ElfFile elf, @Nullable Path file, DebugSymbols debug) {

  /** One for which no debug file is looked for. */
  public LoadedObject(String path, long base, ElfFile elf, @Nullable Path file) {
    this(path, base, elf, file, new DebugSymbols(elf, DebugSearch.NOWHERE));
  }

  /** The address of a symbol that it defines for others, or 0. Another object may override it. */
  public long addressOf(String name) {
    ElfFile.Symbol symbol = elf.exported(name);
    return symbol == null ? 0 : base + symbol.address();
  }

  /** The name of the function or variable at an address in its own tables, or empty. */
  public String nameAt(long address) {
    ElfFile.Symbol symbol = elf.symbolAt(address - base);
    return symbol == null ? "" : symbol.name();
  }
}
