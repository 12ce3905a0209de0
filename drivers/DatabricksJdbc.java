import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.Properties;

/** com.databricks:databricks-jdbc under `riffle client`. Its argument is "thrift" or "rest". */
public final class DatabricksJdbc {
  private static String trustStore() throws Exception {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    String path = Files.createTempFile("riffle", ".jks").toString();
    try (var in = new FileInputStream(System.getenv("RIFFLE_CA"));
        var out = new FileOutputStream(path)) {
      store.setCertificateEntry("ca", CertificateFactory.getInstance("X.509").generateCertificate(in));
      store.store(out, "riffle".toCharArray());
    }
    return path;
  }

  public static void main(String[] arguments) throws Exception {
    Properties settings = new Properties();
    settings.put("httpPath", "/sql/1.0/warehouses/riffle");
    settings.put("AuthMech", "3");
    settings.put("PWD", System.getenv("RIFFLE_TOKEN"));
    settings.put("UseThriftClient", arguments[0].equals("thrift") ? "1" : "0");
    settings.put("SSLTrustStore", trustStore());
    settings.put("SSLTrustStorePwd", "riffle");
    settings.put("CheckCertRevocation", "0");
    settings.put("EnableTelemetry", "0");
    // By default it goes on for 15 minutes.
    settings.put("TemporarilyUnavailableRetryTimeout", "3");
    settings.put("RateLimitRetryTimeout", "3");
    // Its warnings go to standard error, where --fail-on can see them.
    System.setOut(System.err);
    settings.put("LogLevel", "3");
    settings.put("LogPath", "stdout");
    String url = "jdbc:databricks://" + URI.create(System.getenv("RIFFLE_URL")).getAuthority();
    try (Connection connection = DriverManager.getConnection(url + "/default;ssl=1", settings)) {
      Rows.print(connection);
    }
  }
}
