package org.initwatch.model;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JavaNamesTest {
  @ParameterizedTest
  @CsvSource({
    "/tmp/libepoll_x86_649182736455463728190.so, '', libepoll_x86_64.so",
    "/tmp/sqlite-3.5-0f8fad5b-d9cb-469f-a165-70867728950e-libjdbc.so, '', sqlite-3.5-libjdbc.so",
    "/tmp/jna9182736455463728190.tmp, libjnidispatch.so, libjnidispatch.so",
    "/usr/lib/libblas.so.3, libopenblas.so.0, libblas.so.3",
    "/usr/lib/libabsl.so.20220623, '', libabsl.so.20220623"
  })
  void onlyATemporaryNameIsReplaced(String path, String soname, String name) {
    assertEquals(name, Names.stable(path, soname));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a.B;run", "a.B;run;;B.java", "a.B;run;99999999999;B.java"})
  void aDamagedLabelIsNoSite(String label) {
    assertNull(JavaSite.parse(label));
  }
}
