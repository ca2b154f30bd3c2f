package org.initwatch.it.trust;

import java.nio.file.Path;
import java.util.List;

/** Long system calls, threads and pipelines on large data. Checksums stand for the data. */
final class Coreutils implements Source {
  private static final List<String> SAMPLE = List.of("dd-urandom", "sort-threads");

  @Override
  public String name() {
    return "coreutils";
  }

  @Override
  public List<Unit> units(Path folder) throws Exception {
    Path lines = folder.resolve("lines");
    Commands.prepare(folder, List.of("sh", "-c", "seq 4000000 | rev > lines"));
    return List.of(
        // dd counts a read that was cut short as a partial record.
        Unit.program(
            "dd-zero",
            "dd",
            "if=/dev/zero",
            "of=/dev/null",
            "bs=256M",
            "count=100",
            "status=noxfer"),
        Unit.program(
            "dd-urandom",
            "dd",
            "if=/dev/urandom",
            "of=/dev/null",
            "bs=64M",
            "count=12",
            "status=noxfer"),
        Unit.script(
            "dd-file",
            "dd if=/dev/zero of=big bs=128M count=4 conv=fsync status=noxfer; cksum big"),
        Unit.script(
            "dd-pipe",
            "dd if=/dev/zero bs=64M count=32 status=none | dd bs=64M iflag=fullblock status=noxfer | wc -c"),
        Unit.script("sort-threads", "sort --parallel=4 -S 256M \"$1\" | cksum", lines),
        Unit.script(
            "sort-merge", "sort -n -S 8M -T . --compress-program=gzip \"$1\" | cksum", lines),
        Unit.script("shuf", "shuf --random-source=\"$1\" \"$1\" | cksum", lines),
        Unit.script("uniq", "cut -c1-4 \"$1\" | sort | uniq -c | cksum", lines),
        Unit.script(
            "tac",
            "cat \"$1\" \"$1\" \"$1\" \"$1\" > big; tac big | tr 0-9 a-j | fold -w 5 | cksum",
            lines),
        Unit.script("split", "split -n l/200 --filter=cksum \"$1\"", lines),
        Unit.script(
            "cp",
            "head -c 400M /dev/zero > a; cp --reflink=never --sparse=never a b; cmp a b; wc -c b"),
        Unit.script("shred", "truncate -s 128M big; shred -n 2 -z big; cksum big"),
        Unit.script("sha512sum", "head -c 600M /dev/zero | sha512sum"),
        Unit.script("base64", "head -c 300M /dev/zero | base64 | base64 -d | b2sum"),
        Unit.script(
            "tee-fifo",
            "mkfifo pipe; md5sum < pipe > sum & seq 30000000 | tee pipe | wc; wait; cat sum"),
        Unit.script("factor", "seq 1000000000000 1000000200000 | factor | cksum"),
        Unit.script("broken-pipe", "yes | head -c 2G | cksum || echo \"${PIPESTATUS[@]}\""),
        Unit.script(
            "timeout",
            "timeout 2 sha1sum /dev/zero || echo $?; timeout -s INT 1 sleep 9 || echo $?"),
        Unit.script("tail-follow", "sleep 2 & echo line > log; tail -f --pid=$! log; wait"),
        Unit.script("many-processes", "for n in $(seq 1500); do expr $n '*' 3; done | cksum"));
  }

  @Override
  public List<Unit> sample(Path folder) throws Exception {
    return units(folder).stream().filter(unit -> SAMPLE.contains(unit.name())).toList();
  }
}
