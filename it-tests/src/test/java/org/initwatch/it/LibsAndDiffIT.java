package org.initwatch.it;

import static org.initwatch.it.Product.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What {@code libs} and {@code diff} say about real processes. */
class LibsAndDiffIT {
  private static final String TOOLS =
      """
      flags="-L. -Wl,--no-as-needed,-rpath,\\$ORIGIN"
      library() { gcc -shared -fPIC -DREVISION=${REVISION-1} "$SRC/library.c" $flags -Wl,-soname,$1 -o "$@"; }
      program() { gcc "$SRC/main.c" -o main $flags "$@" -ldl; }
      """;

  @TempDir Path folder;

  /** The output with single spaces, and without the test's folder. */
  private String output(String script) throws Exception {
    Product.Result result = Product.shell(folder, "set -e\n" + script);
    assertEquals(0, result.status(), result.toString());
    return result.out().replace(folder.toRealPath() + "/", "").replaceAll(" +", " ");
  }

  private static String section(String report, String heading) {
    assertContains(report, heading);
    return report.substring(report.indexOf(heading)).split("\n\n", 2)[0];
  }

  @Test
  void libsSaysHowEachLibraryCameInAndWhatWentWrong() throws Exception {
    Samples.build(
        "packaged",
        folder,
        TOOLS
            + """
            library libcore.so; library libhook.so; library libcodec.so.1
            REVISION=2 library libcodec.so.2
            library libplugin.so -l:libcodec.so.1
            library libtracer.so -DTOOL=1; library libshy.so -DTOOL=0; library libidle.so -DTOOL=1
            program -lcore
            """);

    String libs =
        output(
            """
            OMP_TOOL_LIBRARIES=./libshy.so:./libtracer.so LD_PRELOAD=$PWD/libhook.so $IW run --log log -- \
              ./main libplugin.so libcore.so libabsent.so '?libunloaded.so' old/libcore.so.0 ./libcodec.so.2 \
              libomp.so.5 libgomp.so.1 ./libidle.so >/dev/null
            $IW libs log
            """);

    assertContains(
        section(libs, "Libraries"),
        "libhook.so preloaded; libhook.so",
        "libcore.so linked by main; libcore.so",
        "libplugin.so dlopen by main (RTLD_NOW); libplugin.so",
        "libcodec.so.1 linked by libplugin.so",
        "libtracer.so dlopen by libomp.so.5");
    String hidden = section(libs, "Reached only by dlopen");
    assertContains(hidden, "libplugin.so libplugin.so; brings libcodec.so.1\n");
    assertFalse(hidden.contains("libcore") || libs.contains("libinitwatch"), libs);
    assertContains(
        section(libs, "Failed and optional"),
        "libabsent.so optional: the program succeeded without it; dlopen by main (RTLD_NOW); libabsent.so: cannot open",
        "libunloaded.so optional: only asked whether it was loaded",
        "old/libcore.so.0 optional: has libcore.so instead");
    assertContains(section(libs, "Several OpenMP runtimes"), "libomp.so.5", "libgomp.so.1");
    assertContains(
        section(libs, "Several copies"), "libcodec.so libcodec.so.1", "libcodec.so libcodec.so.2");
    assertContains(
        section(libs, "Profiler entry points"),
        "libshy.so ompt_start_tool: called, and declined",
        "libtracer.so ompt_start_tool: picked",
        "libidle.so ompt_start_tool: not seen to be called");
  }

  @Test
  void libsRaisesNothingAboutAPlainProgramAndNamesALibraryThatKeptItFromStarting()
      throws Exception {
    Samples.build("packaged", folder, TOOLS + "library libcore.so; program -lcore -l:libgomp.so.1");

    String plain = output("$IW record --log plain -- ./main; $IW libs plain");
    String broken = output("rm libcore.so; $IW run --log broken -- ./main || $IW libs broken");

    assertContains(plain, "libgomp.so.1 linked by main");
    assertFalse(plain.matches("(?s).*(dlopen|Failed|Several|Profiler).*"), plain);
    assertContains(broken, "libcore.so required: the program could not start; linked by main");
  }

  @Tag("long-runs")
  @Test
  void diffNamesWhatChangedBetweenTwoBuildsAndNothingElse() throws Exception {
    String common = TOOLS + "for name in a b e f; do library lib$name.so; done\n";
    Samples.build(
        "packaged",
        folder.resolve("old"),
        common
            + "library libgone.so; library libz-1.2.so; library libx.so; program -la -lb -le -lf -lgone -lz-1.2 -lx");
    Samples.build(
        "packaged",
        folder.resolve("new"),
        common
            + "library libnew.so; library libz-1.3.so; library libx.so; program -lb -le -lf -la -lnew -lz-1.3");

    String diff =
        output(
            """
            $IW record --log before -- old/main
            $IW record --log after -- new/main libx.so libabsent.so >/dev/null
            $IW diff before after
            """);

    assertContains(
        diff,
        "verdict: clean in both",
        "- libgone.so linked by main",
        "+ libnew.so linked by main",
        "~ libz-1.3.so another build; old/libz-1.2.so -> new/libz-1.3.so",
        "~ libx.so now dlopen by main (RTLD_NOW); was linked by main",
        "+ libabsent.so failed",
        "~ liba.so constructor now before libf.so constructor");
    assertFalse(diff.matches("(?s).*[-+~] lib[bef]\\.so.*"), diff);
  }

  @Tag("long-runs")
  @Test
  void diffShowsAFindingComeAndGoAndNoChangeForAMovedInstallation() throws Exception {
    Samples.inversion(folder.resolve("here"));
    output(
        """
        cp -r here there
        $IW record --log fixed -- here/main fixed
        $IW record --log lucky -- here/main lucky
        $IW record --log moved -- there/main lucky
        """);

    String regression = output("$IW diff fixed lucky");

    assertContains(
        regression, "verdict: clean -> hazard", "\n + ", "hazard lock-order: libledger.so.1");
    assertContains(output("$IW diff lucky fixed"), "verdict: hazard -> clean", "\n - ");
    assertContains(output("$IW diff lucky moved"), "no change");
  }

  @Tag("long-runs")
  @Test
  void libsAndDiffSeeThroughLinksToWhatIsInUse() throws Exception {
    String many = TOOLS + "for name in a b d e f; do library lib$name.so; done\n";
    String link = "library libcblas.so.3; program -la -lb -ld -le -lf -l:libcblas.so.3\n";
    Samples.build(
        "packaged",
        folder.resolve("old"),
        many + link + "library libopenblas.so.0; ln -sf libopenblas.so.0 libcblas.so.3");
    Samples.build(
        "packaged",
        folder.resolve("new"),
        "REVISION=2\n"
            + many
            + link
            + "library libmkl_rt.so.2; ln -sf libmkl_rt.so.2 libcblas.so.3");
    output("$IW record --log before -- old/main libgomp.so.1; $IW record --log after -- new/main");

    String libs = output("$IW libs before");
    String diff = output("$IW diff before after");

    assertContains(
        section(libs, "In use"),
        "BLAS OpenBLAS: libcblas.so.3 (libopenblas.so.0)",
        "OpenMP runtime GNU libgomp");
    assertContains(libs, "old/libcblas.so.3, which is libopenblas.so.0", "old/liba.so\n");
    assertContains(output("$IW libs after"), "OpenMP runtime none loaded");
    assertContains(
        diff,
        "verdict: clean in both\n\n Swapped\n BLAS was OpenBLAS",
        "BLAS now Intel MKL: libcblas.so.3 (libmkl_rt.so.2)",
        "~ 5 libraries old/ -> new/; other builds of liba.so, libb.so");
    assertFalse(diff.contains("~ liba.so"), diff);
  }
}
