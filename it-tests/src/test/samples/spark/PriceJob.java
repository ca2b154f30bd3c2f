import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/** A job whose tasks hang on every executor if it is given "hang". */
public final class PriceJob {
  private PriceJob() {}

  /** Its initialiser waits for a thread that needs the class. */
  static final class Rates {
    static int percent;

    static {
      Thread loader = new Thread(() -> percent = 19, "rates-loader");
      loader.start();
      try {
        loader.join();
      } catch (InterruptedException e) {
        throw new IllegalStateException(e);
      }
    }

    private Rates() {}
  }

  public static void main(String[] arguments) {
    boolean hangs = arguments[0].equals("hang");
    try (JavaSparkContext spark = new JavaSparkContext(new SparkConf().setAppName("prices"))) {
      int total =
          spark
              .parallelize(List.of(100, 200, 300, 400), 4)
              .map(cents -> cents + (hangs ? Rates.percent : 0))
              .reduce(Integer::sum);
      System.out.println("total " + total);
    }
  }
}
