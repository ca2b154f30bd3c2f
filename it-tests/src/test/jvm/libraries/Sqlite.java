import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.util.stream.IntStream;

public class Sqlite {
  public static void main(String[] arguments) {
    System.out.println(IntStream.range(0, 8).parallel().map(Sqlite::square).sum());
  }

  private static int square(int number) {
    try (Connection database = DriverManager.getConnection("jdbc:sqlite::memory:");
        ResultSet row =
            database.createStatement().executeQuery("select " + number + " * " + number)) {
      return row.getInt(1);
    } catch (java.sql.SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
