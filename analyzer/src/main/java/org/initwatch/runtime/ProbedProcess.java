package org.initwatch.runtime;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.initwatch.binary.LoadedObject;
import org.initwatch.event.Background;
import org.initwatch.event.Clue;
import org.initwatch.event.Frame;
import org.initwatch.model.Library;
import org.initwatch.model.Names;
import org.initwatch.model.ProcessImage;
import org.initwatch.model.ThreadHistory;
import org.initwatch.process.AddressSpace;
import org.initwatch.process.Architecture;
import org.initwatch.process.MappedObjects;
import org.initwatch.process.Mappings;
import org.initwatch.process.Memory;
import org.initwatch.process.ProcessView;
import org.initwatch.process.ShimState;
import org.initwatch.process.ShimTables;
import org.initwatch.process.SystemCall;
import org.initwatch.process.ThreadStatus;
import org.jspecify.annotations.Nullable;

/** A process for the length of one look: what it shows, together with what was recorded of it. */
public final class ProbedProcess implements AddressSpace {
  private static final int LINK_MAP_LIMIT = 10_000;
  private static final int NAME_LIMIT = 1024;

  // Places in struct r_debug and struct link_map, which the ABI fixes.
  private static final int FIRST_MAP = 8;
  private static final int MAP_NAME = 8;
  private static final int MAP_NEXT = 24;

  private final ProcessView view;
  private final ProcessView.Contents contents;
  private final @Nullable ProcessImage image;
  private final ElfFiles files;
  private final MappedObjects objects;
  private final List<String> limits = new ArrayList<>(0);
  private final List<Clue> clues = new ArrayList<>(0);
  private final Map<Integer, SystemCall> calls = new HashMap<>();
  private final Map<Integer, ThreadStatus> statuses = new HashMap<>();
  private final boolean isForReport;
  private Background background = Background.NONE;
  private @Nullable ShimTables shimTables;
  private @Nullable Map<Long, String> loadedNames;

  public ProbedProcess(
      ProcessView view,
      ProcessView.Contents contents,
      @Nullable ProcessImage image,
      ElfFiles files,
      boolean isForReport) {
    this.isForReport = isForReport;
    this.view = view;
    this.contents = contents;
    this.image = image;
    this.files = files;
    this.objects = new MappedObjects(contents, files::open);
  }

  public ProcessView view() {
    return view;
  }

  /** What was recorded of it; null when it runs without the shim. */
  public @Nullable ProcessImage image() {
    return image;
  }

  /** Whether people will read this look, which then needs names, lines and all threads' stacks. */
  public boolean isForReport() {
    return isForReport;
  }

  /** Whether it is a fork that may have left threads behind. */
  public boolean isForkAmongThreads() {
    return image != null ? image.forkedAmongThreads() : view.isForkWithoutExec();
  }

  public String executable() {
    return contents.executable();
  }

  public Mappings mappings() {
    return contents.mappings();
  }

  @Override
  public Architecture architecture() {
    return view.architecture();
  }

  @Override
  public Memory memory() {
    return contents.memory();
  }

  @Override
  public boolean isCode(long address) {
    return mappings().isExecutable(address);
  }

  @Override
  public @Nullable LoadedObject objectAt(long address) {
    LoadedObject object = objects.at(address);
    if (object == null) {
      return null;
    }
    // The map has the file's real name; people know the one that it was loaded under.
    Library library = image == null ? null : image.libraryAt(address);
    String path =
        library != null && library.loaded().base() == object.base()
            ? library.path()
            : loadedNames().getOrDefault(object.base(), object.path());
    return new LoadedObject(path, object.base(), object.elf(), object.file(), object.debug());
  }

  /** The first object whose file name matches. */
  public @Nullable LoadedObject object(Predicate<String> fileName) {
    return mappings().all().stream()
        .filter(mapping -> mapping.isExecutable() && fileName.test(Names.fileName(mapping.path())))
        .map(mapping -> objectAt(mapping.start()))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  public @Nullable LoadedObject program() {
    return object(Names.fileName(executable())::equals);
  }

  /** The object that a native frame is in. */
  public @Nullable LoadedObject objectOf(Frame frame) {
    // A stack that is remembered from an earlier look has opened no object in this one.
    return Stream.concat(objects.seen().stream(), codeNamed(frame.module()))
        .map(this::objectAt)
        .filter(object -> object != null && object.path().equals(frame.module()))
        .findFirst()
        .orElse(null);
  }

  // Likely ones first: a link may have led to a file of another name.
  private Stream<Long> codeNamed(String path) {
    String stem = Names.stem(path);
    return mappings().all().stream()
        .filter(mapping -> mapping.isExecutable() && path.contains("/"))
        .sorted(Comparator.comparing(mapping -> !mapping.path().contains(stem)))
        .map(Mappings.Mapping::start);
  }

  public @Nullable LoadedObject loader() {
    return mappings().all().stream()
        .filter(mapping -> Runtimes.isLoader(mapping.pathWhenMapped()))
        .map(mapping -> objects.at(mapping.start()))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }

  /**
   * The address of a variable that a library exports, or 0. A program that names the variable has a
   * copy of it, and then the library uses that one too.
   */
  public long addressOfVariable(LoadedObject library, String name) {
    LoadedObject program = program();
    long original = library.addressOf(name);
    long copy = program == null || original == 0 ? 0 : program.addressOf(name);
    return copy != 0 ? copy : original;
  }

  /** The symbol of a static variable, or empty. Only a look for a report asks debug files. */
  public String variableAt(long address) {
    LoadedObject object = objects.owning(address);
    if (object == null) {
      return "";
    }
    String name = object.nameAt(address);
    return name.isEmpty() && isForReport && !Runtimes.isSupportLibrary(object.path())
        ? object.debug().nameAt(address - object.base())
        : name;
  }

  /** Holds on to the symbols of libraries whose files were deleted after they were loaded. */
  public void keepDeletedLibraries() {
    for (Mappings.Mapping mapping : mappings().all()) {
      Library library =
          image != null && mapping.isExecutable() && mapping.isDeleted()
              ? image.libraryAt(mapping.start())
              : null;
      if (library != null) {
        files.keep(library, () -> objectAt(mapping.start()));
      }
    }
  }

  /** Where the shim keeps the state of the thread with this own id, or 0. */
  public long shimStateAddress(int ownId) {
    ThreadHistory thread = image == null ? null : image.thread(ownId);
    return thread == null ? 0 : thread.stateAddress();
  }

  public ShimState shimState(int ownId) {
    long address = shimStateAddress(ownId);
    return address == 0 ? ShimState.NONE : ShimState.read(memory(), address, ownId);
  }

  public ShimTables shimTables() {
    if (shimTables == null) {
      shimTables = new ShimTables(memory(), object(name -> name.startsWith("libinitwatch.so")));
    }
    return shimTables;
  }

  /** The path of the object with the program's handler for a signal; empty if none was seen set. */
  public String handlerModule(int signal) {
    long handler = shimTables().handlerOf(signal);
    LoadedObject object = objectAt(handler);
    return object != null ? object.path() : handler == 0 ? "" : "[generated code]";
  }

  /** Notes something that a runtime's probe could not read. */
  public void noteLimit(String text) {
    limits.add(text);
  }

  public List<String> limits() {
    return limits;
  }

  /** Notes how a thread was first seen in this look. */
  public void noteSighting(ThreadStatus status, @Nullable SystemCall call) {
    statuses.put(status.ownId(), status);
    if (call != null) {
      calls.put(status.ownId(), call);
    }
  }

  /** Null for a thread that runs. */
  public @Nullable SystemCall callOf(int ownId) {
    return calls.get(ownId);
  }

  public @Nullable ThreadStatus statusOf(int ownId) {
    return statuses.get(ownId);
  }

  public void noteClue(Clue clue) {
    clues.add(clue);
  }

  public void noteBackground(Background seen) {
    background = seen;
  }

  /** What the runtimes' probes have noted, with the links of the objects that were looked at. */
  public Background background() {
    if (!isForReport) {
      return Background.NONE;
    }
    List<Background.Link> links = new ArrayList<>();
    for (long address : List.copyOf(objects.seen())) {
      LoadedObject file = objects.at(address);
      LoadedObject named = objectAt(address);
      if (file != null
          && named != null
          && file.path().startsWith("/")
          && !Names.otherName(named.path(), file.path()).isEmpty()) {
        links.add(new Background.Link(named.path(), file.path()));
      }
    }
    return background.with(links, List.copyOf(clues));
  }

  // The list may be changing, and then ends early.
  private Map<Long, String> loadedNames() {
    if (loadedNames == null) {
      loadedNames = new HashMap<>();
      LoadedObject loader = loader();
      long debug = loader == null ? 0 : loader.addressOf("_r_debug");
      Optional<Long> next = memory().tryWord(debug + FIRST_MAP);
      for (int i = 0; i < LINK_MAP_LIMIT; i++) {
        ByteBuffer map = next.flatMap(at -> memory().tryBytes(at, MAP_NEXT + 8)).orElse(null);
        if (map == null) {
          break;
        }
        String name = memory().text(map.getLong(MAP_NAME), NAME_LIMIT);
        if (!name.isEmpty()) {
          loadedNames.put(map.getLong(0), name);
        }
        next = Optional.of(map.getLong(MAP_NEXT));
      }
    }
    return loadedNames;
  }
}
