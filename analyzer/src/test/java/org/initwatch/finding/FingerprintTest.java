package org.initwatch.finding;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.util.List;
import org.initwatch.model.Names;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FingerprintTest {
  private static String of(String participant, String detail) {
    return Fingerprints.of(RuleId.LOCK_ORDER, List.of(participant), List.of(detail));
  }

  @ParameterizedTest
  @CsvSource({
    "libfoo.so.1, libfoo.so.2.0.1",
    "libfoo.so, libfoo-1.2.so",
    "libfoo-9.so, libfoo-10.so",
    "libfoo-1.2.so, libfoo-2.0.0rc1.so",
    "libfoo-1.2.so, libfoo-1.3-SNAPSHOT.so",
    "libfoo-1.2.so, libfoo-1.3.dev4+g1a2b3c4.so",
    "libfoo_v1.so, libfoo_v2.so",
    "libssl-1.1.1k.so, libssl-3.0.2.so",
    "libboost_thread-mt-1_74.so, libboost_thread-mt-1_83.so",
    "libpython3.9.so.1.0, libpython3.13.so.1.0",
    "python3.9, python3.13",
    "libopenblasp-r0.3.21.so, libopenblasp-r0.3.29.so",
    "libopenblas64_p-r0-0cf96a72.3.23.dev.so, libopenblas64_p-r0-742d56dc.3.20.so",
    "libgomp-a34b3233.so.1, libgomp-24e2ab19.so.1.0.0",
    "_C.cpython-311-x86_64-linux-gnu.so, _C.cpython-313t-x86_64-linux-gnu.so",
    "libfoo.so, libfoo8127364523.so",
    "a.B$$Lambda$12/0x00007f01, a.B$$Lambda/0x00007fb2"
  })
  void aVersionOrBuildHashInANameDoesNotCount(String before, String after) {
    assertEquals(of(before, ""), of(after, ""));
  }

  @ParameterizedTest
  @CsvSource({
    "libblas.so.3, libcblas.so.3",
    "libmesh_2d.so, libmesh_3d.so",
    "libplugin1.so, libplugin2.so",
    "libfoo-dev.so, libfoo.so",
    "libfoo-1.2-cuda.so, libfoo-1.2-rocm.so",
    "a.B$1, a.B$2"
  })
  void anotherNameDoes(String one, String other) {
    assertNotEquals(of(one, ""), of(other, ""));
  }

  @Test
  void aLockThatGoesByALibrarysPathCountsByItsPlainName() {
    assertEquals(
        of("a.B", "LOCK /opt/app 1/libfoo-1.2.so then lock_1"),
        of("a.B", "LOCK /usr/lib/libfoo-1.3.so then lock_1"));
    assertNotEquals(
        of("a.B", "LOCK /lib/libfoo.so then lock_1"), of("a.B", "LOCK /lib/libfoo.so then lock_2"));
  }

  @Test
  void whatAnOptimiserAddsToAFunctionsNameDoesNotCount() {
    assertEquals("flush", Names.plainFunction("flush.part.0.isra.3"));
    assertEquals("a::flush", Names.plainFunction("a::flush(int) [clone .cold]"));
  }

  // Users' baselines hold these digests. The value is that of sha256sum.
  @Test
  void theDigestStaysTheSameFromReleaseToReleaseAndInAnyOrder() {
    assertEquals(
        "bb4934f18dbd",
        Fingerprints.of(RuleId.LOCK_ORDER, List.of("libb.so.1", "liba.so"), List.of("y", "x")));
  }
}
