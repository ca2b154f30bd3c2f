package org.initwatch.model;

import java.util.stream.Stream;
import org.initwatch.event.Event;
import org.initwatch.event.Trait;
import org.jspecify.annotations.Nullable;

/** One ELF object, for as long as it stayed loaded in one process. */
public final class Library {
  private final Event.ObjectLoaded loaded;
  private final long loadTime;
  private final @Nullable Span loadedBy;
  private @Nullable String name;
  private boolean constructorsBegan;
  private String linkTarget = "";

  Library(Event.ObjectLoaded loaded, long loadTime, @Nullable Span loadedBy) {
    this.loaded = loaded;
    this.loadTime = loadTime;
    this.loadedBy = loadedBy;
  }

  /** The file name that it was loaded under, less any random part. */
  public String name() {
    if (name == null) {
      name = Names.stable(loaded.path(), loaded.soname()); // Slow, and asked of few.
    }
    return name;
  }

  /** What it is, if it was loaded under the name of another library; otherwise empty. */
  public String realName() {
    String target = Names.otherName(path(), linkTarget);
    return target.isEmpty() && loaded.soname().startsWith("lib")
        ? Names.otherName(name(), loaded.soname())
        : target;
  }

  /** Such as {@code libcblas.so.3 (libopenblas.so.0)}. */
  public String bothNames() {
    return realName().isEmpty() ? name() : name() + " (" + realName() + ")";
  }

  public String path() {
    return loaded.path();
  }

  /** The path that its links led to. */
  public String realPath() {
    return linkTarget.isEmpty() ? path() : linkTarget;
  }

  public Event.ObjectLoaded loaded() {
    return loaded;
  }

  public long loadTime() {
    return loadTime;
  }

  /** The load that brought it in; null for the program's start and for glibc's own loads. */
  public @Nullable Span loadedBy() {
    return loadedBy;
  }

  public boolean has(Trait trait) {
    return trait.isIn(loaded.traits());
  }

  public boolean startsTools() {
    return Stream.of(Trait.values()).anyMatch(trait -> trait.startsTools() && has(trait));
  }

  /** Whether the loader would take it for a name in another's list of needs. */
  public boolean answersTo(String needed) {
    return needed.equals(loaded.soname()) || Names.fileName(needed).equals(Names.fileName(path()));
  }

  /** Whether it has constructors that have not begun. */
  public boolean constructorsPending() {
    return has(Trait.CONSTRUCTORS_WATCHED) && !constructorsBegan;
  }

  /** Whether the two are the same build, under whatever names. */
  public boolean isCopyOf(Library other) {
    return loaded.end() - loaded.start() == other.loaded.end() - other.loaded.start()
        && loaded.soname().equals(other.loaded.soname())
        && loaded.buildId().equals(other.loaded.buildId());
  }

  void beginConstructors() {
    constructorsBegan = true;
  }

  void leadsTo(String target) {
    linkTarget = target;
  }
}
