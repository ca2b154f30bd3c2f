package org.initwatch.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A fault keeps its fingerprint from build to build, and another fault gets another. */
class FingerprintIT {
  @TempDir Path scratch;

  private String fingerprint(String install, String library, String flags, String mode)
      throws Exception {
    Path folder = scratch.resolve(install);
    Samples.inversion(folder, library, flags);
    Product.Result run =
        Product.initwatch(folder, "run", "--log", "log", "--json", "r.json", "--", "./main", mode);
    JsonNode findings = Product.json(folder.resolve("r.json")).get("findings");
    assertEquals(1, findings.size(), run.toString());
    return findings.get(0).get("fingerprint").asText();
  }

  // The revision moves everything in the library, so addresses differ even where ASLR is off.
  @ParameterizedTest
  @ValueSource(strings = {"lucky", "hang"})
  void itSurvivesOtherAddressesARebuildAnotherFolderAndAVersionBump(String mode) throws Exception {
    assertEquals(
        fingerprint("opt/ledger-1.9", "libledger-1.9.so.1", "-O0 -g", mode),
        fingerprint("my apps/lib64", "libledger-2.0.0rc1.so.2.0", "-O2 -DREVISED", mode));
  }

  @Tag("long-runs")
  @Test
  void otherLocksOrAnotherLibraryChangeIt() throws Exception {
    String original = fingerprint("a", "libledger.so", "", "lucky");

    assertNotEquals(original, fingerprint("b", "libledger.so", "-DOTHER_LOCKS", "lucky"));
    assertNotEquals(original, fingerprint("c", "libpayroll.so", "", "lucky"));
  }
}
