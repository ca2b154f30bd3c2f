package org.initwatch.process.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.initwatch.binary.ElfFile;
import org.initwatch.event.Printable;
import org.initwatch.process.Mappings.Mapping;

/** What a core says of its process besides memory. The kernel and gdb write the same notes. */
final class CoreNotes {
  private static final int NT_PRSTATUS = 1;
  private static final int NT_PRPSINFO = 3;
  private static final int NT_AUXV = 6;
  private static final int NT_ARM_TLS = 0x401;
  private static final int NT_FILE = 0x46494c45;
  private static final int NT_SIGINFO = 0x53494749;

  private static final int HEADER_BYTES = 12;
  private static final int NOTE_LIMIT = 1 << 20;
  private static final int CONTENT_LIMIT = 32 << 20;
  private static final int SMALL_CONTENT = 1024;

  // struct elf_prstatus
  private static final int BLOCKED_SIGNALS = 24;
  private static final int TID = 32;
  private static final int REGISTERS = 112;

  // struct elf_prpsinfo
  private static final int FLAGS = 8;
  private static final int PID = 24;
  private static final int NAME = 40;
  private static final int NAME_BYTES = 16;
  private static final int PF_FORKNOEXEC = 0x40;

  // siginfo_t
  private static final int CODE = 8;
  private static final int SENDER = 16;

  private static final int FILE_BYTES = 3 * Long.BYTES;

  /** In the order of the notes: in a core of the kernel's, the first is the one that was killed. */
  final List<Task> tasks = new ArrayList<>();

  /** Without their permissions. */
  final List<Mapping> files = new ArrayList<>();

  /** The auxiliary vector. */
  final Map<Long, Long> startValues = new HashMap<>();

  int pid;
  String name = "";
  boolean isForkWithoutExec;
  Signal signal = Signal.NONE;

  /** Whether every note was there to its end. */
  boolean areWhole;

  /** A thread, with the words of its {@code user_regs_struct}. */
  record Task(int tid, long blockedSignals, List<Long> registers, long threadPointer) {}

  /** The sender is a pid if the code says that a process sent it. */
  record Signal(int number, int code, int sender) {
    static final Signal NONE = new Signal(0, 0, 0);
  }

  CoreNotes(CoreFile core) {
    areWhole = core.notes().size() == 1;
    core.notes().stream().findFirst().ifPresent(segment -> areWhole &= readAll(core, segment));
  }

  private boolean readAll(CoreFile core, ElfFile.Segment segment) {
    long at = segment.offset();
    long end = at + segment.fileSize();
    for (int count = 0; at + HEADER_BYTES <= end && count < NOTE_LIMIT; count++) {
      ByteBuffer header = core.at(at, HEADER_BYTES);
      if (header.limit() < HEADER_BYTES || header.getInt(0) == 0) {
        return false;
      }
      long content = at + HEADER_BYTES + padded(header.getInt(0));
      long size = padded(header.getInt(Integer.BYTES));
      int type = header.getInt(2 * Integer.BYTES);
      at = content + size;
      int limit = type == NT_FILE && files.isEmpty() ? CONTENT_LIMIT : SMALL_CONTENT;
      read(type, core.at(content, (int) Math.min(size, limit)), core.machine());
    }
    return at == end && core.at(end - 1, 1).hasRemaining();
  }

  private static long padded(int size) {
    return (Integer.toUnsignedLong(size) + 3) & -4;
  }

  private void read(int type, ByteBuffer note, Machine machine) {
    int size = note.limit();
    if (type == NT_PRSTATUS && size >= REGISTERS + Long.BYTES * machine.registerWords()) {
      List<Long> registers = new ArrayList<>();
      for (int i = 0; i < machine.registerWords(); i++) {
        registers.add(note.getLong(REGISTERS + Long.BYTES * i));
      }
      tasks.add(
          new Task(
              note.getInt(TID),
              note.getLong(BLOCKED_SIGNALS),
              registers,
              machine.threadPointerIn(registers)));
    } else if (type == NT_ARM_TLS && size >= Long.BYTES && !tasks.isEmpty()) {
      Task last = tasks.remove(tasks.size() - 1);
      tasks.add(new Task(last.tid, last.blockedSignals, last.registers, note.getLong(0)));
    } else if (type == NT_PRPSINFO && size >= NAME + NAME_BYTES) {
      pid = note.getInt(PID);
      name = Printable.of(textIn(note.slice(NAME, NAME_BYTES)));
      isForkWithoutExec = (note.getLong(FLAGS) & PF_FORKNOEXEC) != 0;
    } else if (type == NT_SIGINFO && size > SENDER + Integer.BYTES && tasks.size() == 1) {
      signal = new Signal(note.getInt(0), note.getInt(CODE), note.getInt(SENDER));
    } else if (type == NT_AUXV) {
      while (note.remaining() >= 2 * Long.BYTES) {
        startValues.put(note.getLong(), note.getLong());
      }
    } else if (type == NT_FILE && size >= 2 * Long.BYTES && files.isEmpty()) {
      readFiles(note);
    }
  }

  // A count and the unit of offsets, then the places, and then the paths.
  private void readFiles(ByteBuffer note) {
    long count = note.getLong();
    long unit = note.getLong();
    if (count < 0 || count > note.remaining() / FILE_BYTES) {
      return;
    }
    int placeBytes = FILE_BYTES * (int) count;
    ByteBuffer paths = note.slice(note.position() + placeBytes, note.remaining() - placeBytes);
    for (int i = 0; i < count && paths.hasRemaining(); i++) {
      Mapping file =
          new Mapping(note.getLong(), note.getLong(), "----", note.getLong() * unit, textIn(paths));
      if (file.start() >= 0 && file.start() < file.end() && file.offset() >= 0) {
        files.add(file);
      }
    }
  }

  /** Takes the text, and the zero that ends it. */
  private static String textIn(ByteBuffer bytes) {
    int start = bytes.position();
    int length = 0;
    while (bytes.hasRemaining() && bytes.get() != 0) {
      length++;
    }
    return UTF_8.decode(bytes.slice(start, length)).toString();
  }
}
