package org.initwatch.agent.start;

import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.zip.ZipFile;

/**
 * The installation in the agent's jar, unpacked to a private folder.
 *
 * <p>It keeps to {@code java.io}. {@code Files} would initialise the JDK's channels and security
 * providers ahead of the program, and so settle races that the program may lose on its own.
 */
public final class Installation {
  public static final String LAUNCHER = "bin/initwatch";
  static final String LIBRARY = "lib/libinitwatch-agent.so";
  public static final String JDK = "lib/jdk";

  private static final String ANALYZER = "lib/analyzer.jar";
  private static final String PACKED = "org/initwatch/installation/";

  private final File home;

  private Installation(File home) {
    this.home = home;
  }

  public static Installation inNewFolder() {
    File temporary = new File(System.getProperty("java.io.tmpdir")).getAbsoluteFile();
    while (true) {
      File home = new File(temporary, "initwatch-agent-" + Long.toHexString(System.nanoTime()));
      if (home.mkdir()) {
        makePrivate(home);
        return new Installation(home);
      }
      if (!home.exists()) {
        throw new IllegalStateException("cannot make a folder in " + temporary);
      }
    }
  }

  // Until now the umask has decided who may write there, so the folder must still be empty.
  private static void makePrivate(File folder) {
    folder.setWritable(false, false);
    folder.setReadable(false, false);
    folder.setExecutable(false, false);
    folder.setWritable(true);
    folder.setReadable(true);
    folder.setExecutable(true);
    String[] names = folder.list();
    if (names == null || names.length > 0) {
      throw new IllegalStateException("cannot keep " + folder + " private");
    }
  }

  public String path(String part) {
    return new File(home, part).getPath();
  }

  public void unpack(ZipFile jar) throws IOException {
    requirePlatformOf(jar);
    for (String part : List.of(LAUNCHER, LIBRARY, ANALYZER)) {
      File file = new File(home, part);
      file.getParentFile().mkdir();
      try (InputStream in = jar.getInputStream(jar.getEntry(PACKED + part));
          OutputStream out = new FileOutputStream(file)) {
        in.transferTo(out);
      }
    }
    new File(home, LAUNCHER).setExecutable(true);
  }

  @SuppressWarnings("StringCharset") // StandardCharsets would initialise other charsets.
  private static void requirePlatformOf(ZipFile jar) throws IOException {
    String here = System.getProperty("os.name") + " " + System.getProperty("os.arch");
    try (InputStream in = jar.getInputStream(jar.getEntry(PACKED + "platform"))) {
      String built = new String(in.readAllBytes(), "UTF-8").strip();
      if (!built.equals(here)) {
        throw new IllegalStateException(
            "this jar was built for " + built + ", and this is " + here);
      }
    }
  }

  public void remove() {
    for (String part : List.of(LAUNCHER, LIBRARY, ANALYZER, JDK, "bin", "lib", "")) {
      new File(home, part).delete();
    }
  }
}
