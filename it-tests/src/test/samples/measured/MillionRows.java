import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;

/** Inserts a million rows into H2 in memory, and looks each up. */
public final class MillionRows {
  private static final int ROWS = 1_000_000;

  private MillionRows() {}

  public static void main(String[] arguments) throws SQLException {
    try (Connection database = DriverManager.getConnection("jdbc:h2:mem:")) {
      database.createStatement().execute("create table items(id int primary key, name varchar)");
      PreparedStatement insert = database.prepareStatement("insert into items values(?, ?)");
      for (int id = 0; id < ROWS; id++) {
        insert.setInt(1, id);
        insert.setString(2, "item " + id);
        insert.executeUpdate();
      }
      PreparedStatement select = database.prepareStatement("select name from items where id = ?");
      long letters = 0;
      for (int id = 0; id < ROWS; id++) {
        select.setInt(1, id);
        try (ResultSet row = select.executeQuery()) {
          letters += row.next() ? row.getString(1).length() : 0;
        }
      }
      System.out.println(letters);
    }
  }
}
