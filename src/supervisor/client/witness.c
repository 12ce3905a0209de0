#include "supervisor/client/witness.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/wait.h>

#include "base/memory.h"
#include "base/util.h"
#include "supervisor/outcome.h"

enum { MAX_REPEATS = 100, MAX_SHOWN_LINES = 60, SHOWN_ERROR_LINES = 12 };

typedef struct {
  double at_s;
  size_t place;  // settles a tie
  char *text;
} moment;

typedef struct {
  moment *items;
  size_t count;
} moments;

// It takes the text.
static void add_moment(moments *list, double at_s, char *text) {
  list->items = rf_grow(list->items, list->count, sizeof *list->items);
  list->items[list->count] = (moment){at_s, list->count, text};
  list->count++;
}

static int by_time(const void *one, const void *other) {
  const moment *a = one;
  const moment *b = other;
  return a->at_s < b->at_s || (a->at_s == b->at_s && a->place < b->place) ? -1 : 1;
}

static char *describe_ending(const rf_client_run *run) {
  int status = run->wait_status;
  char *how = run->end != RF_CLIENT_ENDED ? rf_format("riffle ends the command")
              : WIFSIGNALED(status) ? rf_format("the command dies of signal %d", WTERMSIG(status))
                                    : rf_format("the command exits %d", WEXITSTATUS(status));
  bool has_ids = run->ids.seen != NULL;
  rf_append(&how, ", with %" PRIu64 " %s written", has_ids ? run->ids.lines : run->output_bytes,
            has_ids ? "rows" : "bytes");
  return how;
}

static void log_requests(rf_case *log, const rf_client_run *run) {
  moments list = {0};
  for (size_t i = 0; i < run->exchange_count; i++) {
    char text[RF_MESSAGE_SIZE];
    rf_exchange_describe(&run->exchanges[i], text, sizeof text);
    add_moment(&list, run->exchanges[i].arrived_s, rf_format("%s", text));
  }
  for (const rf_exchange *each = run->releases; each < run->releases + run->release_count; each++) {
    add_moment(&list, each->arrived_s,
               rf_format("%s, attempt %u: its answer goes on", each->name, each->attempt));
  }
  if (run->erred_s > 0) add_moment(&list, run->erred_s, rf_format("the command has met an error"));
  if (run->closed_s > 0) {
    add_moment(&list, run->closed_s, rf_format("the command has closed its result"));
  }
  add_moment(&list, run->ended_s, describe_ending(run));
  qsort(list.items, list.count - 1, sizeof *list.items, by_time);
  for (const moment *each = list.items; each < list.items + list.count; each++) {
    RF_SCOPED char *line =
        rf_format("%.3f s  %s", fmax(each->at_s - run->started_s, 0), each->text);
    rf_case_add_seen(log, line);
    free(each->text);
  }
  free(list.items);
}

static void show_log(const rf_case *log, FILE *to) {
  for (uint32_t i = 0; i < log->seen_count; i++) {
    if (i < MAX_SHOWN_LINES / 2 || log->seen_count - i <= MAX_SHOWN_LINES / 2) {
      fprintf(to, "  %s\n", log->seen[i].text);
    } else if (i == MAX_SHOWN_LINES / 2) {
      fprintf(to, "  ... %u more ...\n", log->seen_count - MAX_SHOWN_LINES);
    }
  }
}

static void show_errors(const char *errors, uint64_t max_lines, FILE *to) {
  uint64_t left = rf_count_lines((const uint8_t *)errors, strlen(errors));
  if (left > 0) fprintf(to, "\nits standard error%s:\n", left > max_lines ? " ends" : "");
  for (const char *line = errors; left > 0; left--) {
    int length = (int)strcspn(line, "\n");
    if (left <= max_lines) fprintf(to, "  %.*s\n", length, line);
    line += length + 1;
  }
}

// A driver gets only the forms that it asks for.
static rf_scene scene_as_served(const rf_client_run *run) {
  rf_scene scene = run->scene;
  for (const rf_exchange *each = run->exchanges; each < run->exchanges + run->exchange_count;
       each++) {
    if (each->route != RF_ENDPOINT_CHUNK) continue;
    scene.plan.lz4 &= each->is_packed;
    scene.plan.arrow = each->is_arrow && rf_protocol_has(scene.protocol, RF_HAS_TWO_FORMATS);
  }
  return scene;
}

// What a driver met that no sound server is known to send; or NULL.
static const char *caveat_for(const rf_client_run *run) {
  if (run->scene.protocol == rf_protocols) return NULL;
  for (size_t i = 0; i < run->exchange_count; i++) {
    if (!rf_fault_is_damage(run->exchanges[i].fault.kind)) continue;
    return "A response is damaged, though HTTP finds it whole. No sound server sends that: it "
           "takes "
           "a broken proxy or a damaged object.";
  }
  if (!rf_scene_has_empty_rows(&run->scene)) return NULL;
  return "A chunk has no rows, which the real service is not known to send.";
}

// The caller frees it.
static char *describe(const rf_client_run *run, const rf_case *log, uint64_t max_error_lines) {
  rf_capture capture;
  FILE *memory = rf_capture_begin(&capture);
  if (run->exchange_count > 0) {
    const rf_scene served = scene_as_served(run);
    rf_scene_describe(&served, memory);
    fputs(":\n", memory);
    show_log(log, memory);
  }
  show_errors(run->errors, max_error_lines, memory);
  return rf_capture_end(&capture);
}

static void add_witness(const rf_client_run *run, const rf_client_finding *finding,
                        rf_evidence *evidence) {
  rf_witness *witness = rf_evidence_add(evidence, rf_case_copy(&evidence->ran));
  rf_case *found = &witness->found;
  RF_SET_TEXT(found->rule, finding->rule);
  RF_SET_TEXT(found->message, finding->message);
  witness->failures = 1;
  witness->is_doubtful = finding->doubtful;
  witness->account.report = describe(run, found, SHOWN_ERROR_LINES);
  const char *caveat = caveat_for(run);
  if (caveat != NULL) witness->account.note = rf_format("%s", caveat);
  json_t *requests = json_array();
  for (uint32_t i = 0; i < found->seen_count; i++) {
    json_array_append_new(requests, rf_json_text(found->seen[i].text));
  }
  rf_json_set(&witness->account.facts, "requests", requests);
}

void rf_client_testify(const rf_client_run *run, rf_evidence *evidence) {
  const rf_scene_draws *draws = &run->scene.draws;
  rf_case *ran = &evidence->ran;
  rf_case_free(ran);
  *ran = (rf_case){.target = RF_CLIENT_TARGET, .draw_count = draws->count};
  ran->draws = rf_duplicate(draws->items, draws->count, sizeof *ran->draws);
  log_requests(ran, run);
  evidence->runs++;
  evidence->passed_over = run->passed_over;
  if (run->unjudged[0] != '\0' && evidence->unjudged[0] == '\0') {
    RF_SET_TEXT(evidence->unjudged, run->unjudged);
    evidence->details = describe(run, ran, UINT64_MAX);
  }
  for (uint32_t i = 0; i < run->finding_count; i++) {
    rf_case sought = {0};
    RF_SET_TEXT(sought.rule, run->findings[i].rule);
    rf_witness *known = rf_same_witness(evidence, &sought);
    if (known == NULL) {
      add_witness(run, &run->findings[i], evidence);
    } else {
      known->failures++;
    }
  }
}

static uint32_t repeats_for(const rf_witness *witness) {
  const uint32_t usual = ((rf_client_settings)RF_CLIENT_DEFAULTS).repeats;
  if (witness->failures == 0) return MAX_REPEATS;
  if (witness->failures == witness->repeats) return usual;
  uint32_t repeats = 2 * usual * witness->repeats / witness->failures;
  return repeats < MAX_REPEATS ? repeats : MAX_REPEATS;
}

void rf_client_sign(const rf_client_settings *settings, uint32_t repeats, rf_evidence *evidence) {
  for (uint32_t i = 0; i < evidence->witness_count; i++) {
    rf_witness *witness = &evidence->witnesses[i];
    witness->repeats = repeats;
    if (repeats == 0) witness->failures = 0;
    rf_client_settings kept = *settings;
    kept.repeats = repeats_for(witness);
    rf_client_settings_write(&kept, &witness->found);
  }
}
