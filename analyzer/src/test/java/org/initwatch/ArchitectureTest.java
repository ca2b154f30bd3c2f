package org.initwatch;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.ArchCondition;
import com.tngtech.archunit.lang.ConditionEvents;
import com.tngtech.archunit.lang.SimpleConditionEvent;
import com.tngtech.archunit.lang.syntax.elements.GivenClassesConjunction;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Holds the code to docs/architecture.md. */
class ArchitectureTest {
  private static final String[] LAYERS =
      packages(
          "event",
          "store",
          "model",
          "finding",
          "binary",
          "process",
          "runtime",
          "probe",
          "analysis",
          "explain",
          "policy",
          "report",
          "watch",
          "prove",
          "cli");

  /** A file name, or a function or variable of a runtime's. */
  private static final Pattern LIBRARY_NAME =
      Pattern.compile(
          "\\.so\\b|\\blib(c|jvm|g?omp|python|cuda|hsa)\\b|\\bdl(open|sym|close|_iterate)|pthread_"
              + "|ompt_|OMP[T_]|OPENMP|\\bGIL\\b|MPI_|nccl|CUDA|ROCP|JAVA_(CLASS|MONITOR|LOCK)");

  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("org.initwatch");

  @Test
  void importsPointOneWay() {
    classes().should().resideInAnyPackage(LAYERS).check(PRODUCT);
    for (int i = 0; i + 1 < LAYERS.length; i++) {
      forbid(
          noClasses().that().resideInAPackage(LAYERS[i]),
          Arrays.copyOfRange(LAYERS, i + 1, LAYERS.length));
    }
    slices().matching("org.initwatch.(**)").should().beFreeOfCycles().check(PRODUCT);
  }

  @Test
  void findingsDependOnTheLogAlone() {
    GivenClassesConjunction pure =
        noClasses().that().resideInAnyPackage(packages("model", "finding", "analysis", "explain"));
    forbid(pure, "java.io..", "java.nio.file..");
    forbid(pure, packages("store", "binary", "process", "probe"));
  }

  @Test
  void theAnalysisNamesNoLibrary() {
    classes()
        .that()
        .resideInAnyPackage(packages("analysis"))
        .should(nameNoLibrary())
        .check(PRODUCT);
  }

  @Test
  void theCheckForNamesCanFail() {
    assertTrue(
        classes()
            .that()
            .resideInAnyPackage(packages("runtime.openmp"))
            .should(nameNoLibrary())
            .evaluate(PRODUCT)
            .hasViolation());
  }

  @Test
  void onlyTheProbeKnowsARuntimeAndThenOnlyTheCLibrary() {
    forbid(
        noClasses().that().resideOutsideOfPackages(packages("runtime.*", "probe")),
        packages("runtime.*"));
    noClasses()
        .that()
        .resideInAnyPackage(packages("probe"))
        .should()
        .dependOnClassesThat()
        .haveNameMatching("org\\.initwatch\\.runtime\\.(?!glibc\\.)[a-z]+\\..*")
        .check(PRODUCT);
  }

  @Test
  void probesSeeOnlyAViewOfAProcess() {
    forbid(
        noClasses().that().resideInAnyPackage(packages("runtime", "probe")),
        packages("process.live", "process.machine", "process.x86", "process.arm"));
  }

  @Test
  void eachUserOfChronicleAppliesItsSettingsFirst() {
    List<JavaClass> users =
        PRODUCT.stream()
            .filter(
                each ->
                    each.getDirectDependenciesFromSelf().stream()
                        .anyMatch(on -> on.getTargetClass().getName().startsWith("net.openhft")))
            .toList();
    assertFalse(users.isEmpty());
    for (JavaClass user : users) {
      assertTrue(
          user.getStaticInitializer().stream()
              .flatMap(code -> code.getMethodCallsFromSelf().stream())
              .anyMatch(call -> call.getTargetOwner().getName().endsWith("ChronicleSettings")),
          user.getName());
    }
  }

  @Test
  void everyPackageSaysWhatItIsFor() {
    for (JavaClass each : PRODUCT) {
      Path info = Path.of("src/main/java", each.getPackageName().replace('.', '/'));
      assertTrue(Files.exists(info.resolve("package-info.java")), each.getPackageName());
    }
  }

  private static void forbid(GivenClassesConjunction those, String... packages) {
    those.should().dependOnClassesThat().resideInAnyPackage(packages).check(PRODUCT);
  }

  private static String[] packages(String... names) {
    return Stream.of(names).map(name -> "org.initwatch." + name + "..").toArray(String[]::new);
  }

  // A class file has its strings, and the names of all that it uses, as plain text.
  private static ArchCondition<JavaClass> nameNoLibrary() {
    return new ArchCondition<>("name no library") {
      @Override
      public void check(JavaClass each, ConditionEvents events) {
        try (InputStream in = each.getSource().orElseThrow().getUri().toURL().openStream()) {
          LIBRARY_NAME
              .matcher(new String(in.readAllBytes(), ISO_8859_1))
              .results()
              .map(name -> SimpleConditionEvent.violated(each, each + " has " + name.group()))
              .forEach(events::add);
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    };
  }
}
