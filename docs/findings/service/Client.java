import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.sql.DriverManager;
import java.sql.SQLException;

/** Reads the result with Databricks' JDBC driver, and goes on after an error. */
public final class Client {
  public static void main(String[] arguments) throws Exception {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    try (var in = new FileInputStream("cert.pem");
        var out = new FileOutputStream("trust.jks")) {
      store.setCertificateEntry("ca", CertificateFactory.getInstance("X.509").generateCertificate(in));
      store.store(out, "any".toCharArray());
    }
    String url =
        "jdbc:databricks://127.0.0.1:8443/default;ssl=1;httpPath=/sql/1.0/warehouses/any;AuthMech=3;"
            + "PWD=any;UseThriftClient=1;SSLTrustStore=trust.jks;SSLTrustStorePwd=any;"
            + "CheckCertRevocation=0;EnableTelemetry=0";
    int rows = 0;
    int errors = 0;
    try (var connection = DriverManager.getConnection(url);
        var result = connection.createStatement().executeQuery("SELECT id FROM numbers")) {
      while (true) {
        try {
          if (!result.next()) break;
          rows++;
        } catch (SQLException error) {
          System.err.println(error);
          if (++errors > 3) throw error;
        }
      }
    }
    if (rows == 300) System.exit(0);
    System.out.printf("FAULT: the result ended normally with %d of 300 rows, after %d errors%n", rows, errors);
    System.exit(1);
  }
}
