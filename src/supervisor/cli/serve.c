// riffle serve
#include "base/util.h"
#include "supervisor/cli/command.h"
#include "supervisor/cli/load.h"
#include "supervisor/client/client.h"

static rf_serving serving = {.settings = RF_CLIENT_DEFAULTS};
static bool stall_given, tls;
static const char *protocol;

static const rf_option seed_option = {"seed", "N", "draw the result and its faults from this",
                                      .on = &serving.seeded, .large_count = &rf_asked.budget.seed};

static const rf_option chunks_option = {"chunks", "DIR", "serve these files, one a chunk",
                                        .text = &serving.chunks};

static const rf_option stall_option = {"stall", "DURATION",
                                       "how long a stall lasts (default: the case's, or 2s)",
                                       .on = &stall_given, .wait_ms = &serving.settings.stall_ms};

static const rf_option protocol_option = {
    "protocol", "NAME", "databricks, databricks-thrift, snowflake or s3", .text = &protocol};

static const rf_option tls_option = {"tls", NULL, "serve HTTPS, and print RIFFLE_CA", .on = &tls};

static rf_exit serve(rf_serving chosen, const rf_options *options) {
  if (protocol != NULL && protocol[0] == '\0') return rf_complain("--protocol takes a name");
  const char *own = chosen.settings.protocol;
  if (protocol != NULL && own[0] != '\0' && strcmp(own, protocol) != 0) {
    return rf_complain("the case is for %s, not %s", own, protocol);
  }
  if (protocol != NULL) RF_SET_TEXT(chosen.settings.protocol, protocol);
  chosen.settings.tls |= tls;
  return rf_serve(&chosen, &options->budget, options->output.json);
}

static rf_exit serve_case(const char *path, const rf_case *read, const rf_options *options) {
  if (!rf_is_client_case(read)) return rf_complain("%s is no case of `riffle client`", path);
  rf_serving chosen = serving;
  chosen.read = read;
  if (!rf_client_settings_read(&chosen.settings, read, path)) return RF_EXIT_USAGE;
  if (stall_given) chosen.settings.stall_ms = serving.settings.stall_ms;
  return serve(chosen, options);
}

static rf_exit run(rf_arguments *arguments) {
  const rf_options *options = &arguments->options;
  if (arguments->operand_count == 0) return serve(serving, options);
  if (arguments->operand_count > 1 || serving.seeded) {
    return rf_complain("serve takes one case or one --seed");
  }
  rf_loaded loaded;
  if (!rf_load(arguments->operands[0], NULL, &loaded)) return RF_EXIT_USAGE;
  rf_exit exit = serve_case(arguments->operands[0], &loaded.parsed, options);
  rf_case_free(&loaded.parsed);
  return exit;
}

const rf_command rf_serve_command = {
    .name = "serve",
    .operands = "[CASE]",
    .summary = "run the fault server alone",
    .details =
        "Serves a statement's result on free loopback ports, and prints RIFFLE_URL and\n"
        "RIFFLE_TOKEN. A case of `riffle client`, or --seed, fixes the faults; with neither there\n"
        "are none. Requests are logged on standard error. See docs/drivers.md.",
    .options =
        (const rf_option *const[]){&protocol_option, &tls_option, &seed_option, &chunks_option,
                                   &stall_option, &rf_time_option, &rf_json_option, NULL},
    .run = run};
