package org.initwatch.runtime.blas;

import com.google.auto.service.AutoService;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.initwatch.model.Library;
import org.initwatch.runtime.KnownRuntime;
import org.initwatch.runtime.Naming;

/** Tells whose BLAS a library is. */
@AutoService(KnownRuntime.class)
public final class BlasRuntime implements KnownRuntime {
  private static final Map<String, Pattern> MAKERS =
      Map.of(
          "OpenBLAS", Pattern.compile("/lib(scipy_)?openblas[^/]*$|/openblas[^/]*/libc?blas[^/]*$"),
          "Intel MKL", Pattern.compile("/libmkl_(rt|core)\\.[^/]*$"),
          "BLIS", Pattern.compile("/libblis[^/]*$|/blis[^/]*/libc?blas[^/]*$"),
          "FlexiBLAS", Pattern.compile("/libflexiblas(64)?\\.[^/]*$"),
          "ATLAS", Pattern.compile("/lib[st]?atlas\\.[^/]*$|/atlas/libc?blas[^/]*$"),
          "Arm Performance Libraries", Pattern.compile("/libarmpl[^/]*$"),
          "NVIDIA NVPL", Pattern.compile("/libnvpl_blas[^/]*$"));
  private static final Pattern ANY = Naming.libraries("libc?blas(64)?");

  @Override
  public Service service() {
    return new Service("BLAS", BlasRuntime::makerOf);
  }

  private static String makerOf(Library library) {
    return Stream.of(library.realPath(), "/" + library.loaded().soname())
        .flatMap(
            path ->
                MAKERS.entrySet().stream().filter(maker -> maker.getValue().matcher(path).find()))
        .map(Map.Entry::getKey)
        .findFirst()
        .orElse(
            ANY.matcher(library.name()).matches() ? "the reference BLAS, or an unknown one" : "");
  }
}
