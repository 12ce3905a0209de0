// Writing a case as text.
#include <inttypes.h>

#include "protocol/case.h"

static void write_field(FILE *file, const char *key, const char *value) {
  if (value[0] != '\0') fprintf(file, "%s %s\n", key, value);
}

static void write_input(const rf_case *written, FILE *file) {
  enum { BYTES_PER_LINE = 40 };
  for (uint32_t i = 0; i < written->input_size; i++) {
    bool ends_line = (i + 1) % BYTES_PER_LINE == 0 || i + 1 == written->input_size;
    fprintf(file, "%s%02x%s", i % BYTES_PER_LINE == 0 ? "input " : "", written->input[i],
            ends_line ? "\n" : "");
  }
}

static void write_place(const rf_place *place, FILE *file) {
  if (place->line[0] == '\0') return;
  fprintf(file, "place %s%s%s\n", place->line, place->function[0] != '\0' ? " in " : "",
          place->function);
}

static void write_conditions(const rf_case *written, FILE *file) {
  const rf_machine *machine = &written->machine;
  if (machine->cores != 0) fprintf(file, "cores %" PRIu32 "\n", machine->cores);
  if (machine->clock_s != 0) fprintf(file, "clock %" PRId64 "\n", machine->clock_s);
  if (written->max_delay_ms == RF_ANY_DELAY) {
    fputs("max-delay-ms none\n", file);
  } else if (written->max_delay_ms != 0 && written->max_delay_ms != RF_DEFAULT_MAX_DELAY_MS) {
    fprintf(file, "max-delay-ms %" PRIu32 "\n", written->max_delay_ms);
  }
}

static void end_with_anchor(const rf_anchor *anchor, FILE *file) {
  if (anchor != NULL && anchor->function[0] != '\0') {
    fprintf(file, " at %s %" PRIu32, anchor->function, anchor->visit);
  }
  fputc('\n', file);
}

static void write_schedule(const rf_case *written, FILE *file) {
  for (unsigned id = 0; id < RF_MAX_THREADS && written->thread_anchors != NULL; id++) {
    if (written->thread_anchors[id].function[0] == '\0') continue;
    fprintf(file, "thread %u", id);
    end_with_anchor(&written->thread_anchors[id], file);
  }
  for (uint32_t i = 0; i < written->decision_count; i++) {
    const rf_decision *decision = &written->decisions[i];
    fprintf(file, "%s %u:%" PRIu32 " %s -> %u", rf_decision_name(decision->kind), decision->thread,
            decision->point, rf_decision_op_name(decision), decision->target);
    end_with_anchor(written->anchors != NULL ? &written->anchors[i] : NULL, file);
  }
  fprintf(file, "fair %" PRIu32 "\n", written->fair_from);
}

void rf_case_write(const rf_case *written, FILE *file) {
  fprintf(file, "riffle-case %d\n", RF_CASE_VERSION);
  write_field(file, "target", written->target);
  write_field(file, "rule", written->rule);
  write_field(file, "message", written->message);
  write_place(&written->place, file);
  write_field(file, "sanitizer", written->sanitizer);
  write_field(file, "commit", written->commit);
  write_field(file, "build", written->build);
  write_field(file, "subject", written->subject);
  write_conditions(written, file);
  for (uint32_t i = 0; i < written->option_count; i++) {
    fprintf(file, "option %s %s\n", written->options[i].name, written->options[i].value);
  }
  for (uint32_t i = 0; i < written->draw_count; i++) {
    fprintf(file, "draw %s %" PRIu32 "\n", written->draws[i].name, written->draws[i].value);
  }
  write_input(written, file);
  if (written->scheduled) {
    write_schedule(written, file);
  } else {
    fputs("schedule free\n", file);
  }
  for (uint32_t i = 0; i < written->seen_count; i++) {
    fprintf(file, "seen %s\n", written->seen[i].text);
  }
  if (written->has_hash) {
    fprintf(file, "events %" PRIu32 " %016" PRIx64 "\n", written->event_count, written->hash);
  }
  fputs("end\n", file);
}
