#include "supervisor/client/drivers.h"

#include <ctype.h>
#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/files.h"

#define DATABRICKS_JDBC "maven", "com.databricks:databricks-jdbc", "3.5.0", "DatabricksJdbc.java"
#define DATABRICKS_PYTHON \
  "pip", "databricks-sql-connector[pyarrow]", "4.11.0", "databricks_python.py"
#define DATABRICKS_NODE "npm", "@databricks/sql", "2.1.0", "databricks_node.js"
#define SNOWFLAKE_JDBC "maven", "net.snowflake:snowflake-jdbc", "4.4.1", "SnowflakeJdbc.java"
#define SNOWFLAKE_PYTHON "pip", "snowflake-connector-python", "5.4.0", "snowflake_python.py"
#define SNOWFLAKE_NODE "npm", "snowflake-sdk", "3.5.0", "snowflake_node.js"

static const rf_driver drivers[] = {
    {"databricks-jdbc", "databricks-thrift", true, DATABRICKS_JDBC, "thrift", 0},
    {"databricks-jdbc-rest", "databricks", true, DATABRICKS_JDBC, "rest", 0},
    {"databricks-python", "databricks-thrift", true, DATABRICKS_PYTHON, "thrift", 0},
    {"databricks-python-rest", "databricks", true, DATABRICKS_PYTHON, "rest", 0},
    {"databricks-node", "databricks-thrift", true, DATABRICKS_NODE, "thrift", 0},
    // It asks for a page three times at once, and retries each.
    {"databricks-node-rest", "databricks", false, DATABRICKS_NODE, "rest", 60},
    {"snowflake-jdbc", "snowflake", false, SNOWFLAKE_JDBC, NULL, 0},
    {"snowflake-python", "snowflake", false, SNOWFLAKE_PYTHON, NULL, 0},
    // It tries each of four links eleven times.
    {"snowflake-node", "snowflake", false, SNOWFLAKE_NODE, NULL, 60},
    {"boto3", "s3", false, "pip", "boto3", "1.45.11", "boto3_s3.py", NULL, 0},
};

// It names a folder, and a package manager must not take it for a range, a tag or an address.
static bool is_version(const char *text) {
  size_t length = 0;
  while (isalnum((unsigned char)text[length]) || text[length] == '.' || text[length] == '-')
    length++;
  return isdigit((unsigned char)text[0]) && text[length] == '\0' &&
         length < sizeof(rf_driver_choice){0}.version;
}

bool rf_choose_driver(const char *text, rf_driver_choice *choice) {
  size_t length = strcspn(text, "@");
  RF_SCOPED char *names = NULL;
  for (const rf_driver *each = drivers; each < drivers + RF_COUNT(drivers); each++) {
    rf_append(&names, "\n  %s@%s", each->name, each->version);
    if (strlen(each->name) != length || strncmp(each->name, text, length) != 0) continue;
    const char *version = text[length] == '@' ? text + length + 1 : each->version;
    if (!is_version(version)) {
      rf_complain("--driver takes a version such as %s, not \"%s\"", each->version, version);
      return false;
    }
    choice->driver = each;
    RF_SET_TEXT(choice->version, version);
    return true;
  }
  rf_complain("riffle has no adapter for \"%.*s\". It has these, at any version:%s", (int)length,
              text, names);
  return false;
}

static char **command_to(const char *verb, const rf_driver_choice *choice) {
  const rf_driver *driver = choice->driver;
  const char *const rest[] = {
      verb, driver->registry, driver->package, choice->version, driver->adapter, driver->mode,
      NULL};
  rf_words words = {0};
  rf_words_add(&words, rf_beside_riffle("share/riffle/drivers/driver"));
  for (const char *const *each = rest; *each != NULL; each++) {
    rf_add_word(&words, *each);
  }
  return words.items;
}

char **rf_fetch_driver(const rf_driver_choice *choice) {
  RF_SCOPED_BY(rf_free_list) char **fetch = command_to("fetch", choice);
  pid_t child = 0;
  int status = -1;
  int cause = posix_spawn(&child, fetch[0], NULL, NULL, fetch, environ);
  if (cause == 0) TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
  if (status == 0) return command_to("run", choice);
  if (cause != 0) rf_complain("cannot run %s: %s", fetch[0], strerror(cause));
  rf_complain("could not fetch %s %s", choice->driver->package, choice->version);
  return NULL;
}
