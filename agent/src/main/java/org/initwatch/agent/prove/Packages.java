package org.initwatch.agent.prove;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.net.URL;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.jspecify.annotations.Nullable;

/** Reads the classes of a package, which the run may not have loaded. */
final class Packages {
  private static final String SUFFIX = ".class";

  private Packages() {}

  /** None unless the domain's code is a jar or a folder that can be read. */
  static List<byte[]> classesIn(@Nullable ProtectionDomain domain, String prefix) {
    URL location = locationOf(domain);
    if (location == null || !location.getProtocol().equals("file")) {
      return List.of();
    }
    try {
      File root = new File(location.toURI());
      return root.isDirectory() ? inFolder(new File(root, prefix)) : inJar(root, prefix);
    } catch (IOException | URISyntaxException | IllegalArgumentException unreadable) {
      return List.of();
    }
  }

  /** The application's loader has some of the JDK's modules too, such as the compiler. */
  static boolean isOfJdk(@Nullable ProtectionDomain domain) {
    URL location = locationOf(domain);
    return location != null && location.getProtocol().equals("jrt");
  }

  private static @Nullable URL locationOf(@Nullable ProtectionDomain domain) {
    CodeSource source = domain == null ? null : domain.getCodeSource();
    return source == null ? null : source.getLocation();
  }

  private static List<byte[]> inFolder(File folder) throws IOException {
    List<byte[]> classes = new ArrayList<>();
    for (File file : Objects.requireNonNullElse(folder.listFiles(), new File[0])) {
      if (file.getName().endsWith(SUFFIX)) {
        classes.add(readAndClose(new FileInputStream(file)));
      }
    }
    return classes;
  }

  private static List<byte[]> inJar(File file, String prefix) throws IOException {
    List<byte[]> classes = new ArrayList<>();
    try (ZipFile jar = new ZipFile(file)) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        String name = entry.getName();
        if (name.startsWith(prefix)
            && name.endsWith(SUFFIX)
            && name.indexOf('/', prefix.length()) < 0) {
          classes.add(readAndClose(jar.getInputStream(entry)));
        }
      }
    }
    return classes;
  }

  private static byte[] readAndClose(InputStream stream) throws IOException {
    try (stream) {
      return stream.readAllBytes();
    }
  }
}
