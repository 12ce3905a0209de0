import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** Prints a JDBC result as `riffle client` asks. It adds no retry and no check of its own. */
final class Rows {
  private static final int FETCHES_AFTER_ERROR = 3;
  // Longer than a first backoff, so that a retry which outlives the close is seen.
  private static final long LINGER_MS = 4000;

  static void print(Connection connection) throws Exception {
    long closeAfter = Long.parseLong(System.getenv().getOrDefault("RIFFLE_CLOSE_AFTER", "-1"));
    int fetchesLeft = System.getenv("RIFFLE_FETCH_AGAIN") != null ? FETCHES_AFTER_ERROR : 0;
    long printed = 0;
    var out = new PrintWriter(new FileOutputStream(FileDescriptor.out));
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery("SELECT id FROM numbers ORDER BY id")) {
      while (printed != closeAfter) {
        try {
          if (!result.next()) break;
          out.println(result.getLong(1));
          printed++;
        } catch (SQLException error) {
          if (fetchesLeft-- == 0) throw error;
          System.err.println("riffle: error: " + error);
        }
      }
    } finally {
      out.flush();
    }
    if (printed == closeAfter) {
      System.err.println("riffle: closed");
      Thread.sleep(LINGER_MS);
    }
  }
}
