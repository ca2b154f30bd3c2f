import java.util.stream.IntStream;
import org.bytedeco.openblas.global.openblas;

public class Blas {
  public static void main(String[] arguments) {
    double[] x = {1, 2, 3};
    System.out.println(
        IntStream.range(0, 4).parallel().mapToDouble(i -> openblas.cblas_ddot(3, x, 1, x, 1)).sum());
  }
}
