package org.initwatch.runtime.cpython;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.initwatch.runtime.SourceRole;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PythonFilesTest {
  @ParameterizedTest
  @CsvSource({
    "/home/a/train.py, OWN, train.py, train.py",
    "/home/a/threading.py, OWN, threading.py, threading.py",
    "/home/a/model/__init__.py, OWN, model/__init__.py, model/__init__.py",
    "<string>, OWN, <string>, <string>",
    "/env/lib/python3.12/site-packages/torch/__init__.py, PACKAGE, torch, torch/__init__.py",
    "/usr/lib/python3/dist-packages/six.py, PACKAGE, six, six.py",
    "/usr/lib/python3/dist-packages/_pytest/main.py, SUPPORT, _pytest, _pytest/main.py",
    "/env/lib/python3.14t/threading.py, SUPPORT, threading, threading.py",
    "<frozen importlib._bootstrap>, HIDDEN, importlib, importlib/_bootstrap.py"
  })
  void aPathSaysWhoseAFileIs(String path, SourceRole role, String module, String shortPath) {
    assertEquals(new PythonFiles.Source(role, module, shortPath), PythonFiles.of(path));
  }

  @ParameterizedTest
  @CsvSource({
    "/usr/bin/python3.12, true",
    "libpython3.14t.so.1.0, true",
    "_ctypes.cpython-311-x86_64-linux-gnu.so, true",
    "libtorch_python.so, false",
    "/opt/python-server, false",
    "_C.cpython-312-x86_64-linux-gnu.so, false"
  })
  void onlyPythonAndItsBridgesAreTheInterpreter(String path, boolean isInterpreter) {
    assertEquals(isInterpreter, PythonFiles.isInterpreter(path));
  }
}
