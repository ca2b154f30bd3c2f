package org.initwatch;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final List<String> LAYERS =
      Stream.of("event", "elf", "log", "model", "rules", "probe", "report", "watch", "cli")
          .map(name -> "org.initwatch." + name + "..")
          .toList();
  private static final JavaClasses PRODUCT =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("org.initwatch");

  @Test
  void importsPointOneWay() {
    classes().should().resideInAnyPackage(LAYERS.toArray(String[]::new)).check(PRODUCT);
    for (int i = 0; i + 1 < LAYERS.size(); i++) {
      noClasses()
          .that()
          .resideInAPackage(LAYERS.get(i))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(LAYERS.subList(i + 1, LAYERS.size()).toArray(String[]::new))
          .check(PRODUCT);
    }
  }

  @Test
  void findingsDependOnTheLogAlone() {
    noClasses()
        .that()
        .resideInAnyPackage("org.initwatch.model..", "org.initwatch.rules..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.io..", "java.nio.file..", "org.initwatch.elf..")
        .check(PRODUCT);
  }

  @Test
  void onlyTheLogWriterKnowsChronicleSoItsSettingsComeFirst() {
    noClasses()
        .that()
        .doNotHaveSimpleName("LogWriter")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("net.openhft..")
        .check(PRODUCT);
  }
}
