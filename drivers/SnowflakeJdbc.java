import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.Properties;

/** net.snowflake:snowflake-jdbc under `riffle client`. */
public final class SnowflakeJdbc {
  public static void main(String[] arguments) throws Exception {
    Properties settings = new Properties();
    settings.put("account", "riffle");
    settings.put("user", "riffle");
    settings.put("password", System.getenv("RIFFLE_TOKEN"));
    settings.put("ssl", "off");
    settings.put("disableOCSPChecks", "true");
    settings.put("disablePlatformDetection", "true");
    // By default it is 7, with pauses of up to 16 s.
    settings.put("maxHttpRetries", "3");
    String url = "jdbc:snowflake://" + URI.create(System.getenv("RIFFLE_URL")).getAuthority();
    try (Connection connection = DriverManager.getConnection(url, settings)) {
      Rows.print(connection);
    }
  }
}
