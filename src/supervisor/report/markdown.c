// The report as a Markdown summary, for a job's page or a pull request.
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "supervisor/report/fields.h"
#include "supervisor/report/report.h"
#include "supervisor/report/wording.h"

// For text that does not start a line. The colon is escaped so that no address becomes a link.
static void write_text(const char *text, FILE *file) {
  for (; *text != '\0'; text++) {
    if (strchr("<>&", *text) != NULL) {
      fprintf(file, "&#%d;", *text);
      continue;
    }
    if (strchr("\\`*_[]|~#$@!", *text) != NULL || strncmp(text, ":/", 2) == 0) fputc('\\', file);
    fputc(*text == '\n' ? ' ' : *text, file);
  }
}

// It frees `text`.
static void write_between(const char *before, char *text, const char *after, FILE *file) {
  fputs(before, file);
  write_text(text, file);
  fputs(after, file);
  free(text);
}

// The fence is longer than any in the text, so the text cannot close it.
static void write_block(const char *text, FILE *file) {
  size_t length = 3;
  for (const char *at = text; (at = strchr(at, '`')) != NULL; at += strspn(at, "`")) {
    if (strspn(at, "`") >= length) length = strspn(at, "`") + 1;
  }
  for (size_t i = 0; i < length; i++) fputc('`', file);
  fprintf(file, "text\n%s\n", text);
  for (size_t i = 0; i < length; i++) fputc('`', file);
  fputs("\n\n", file);
}

static void write_remarks(const json_t *report, const char *key, const char *label, FILE *file) {
  RF_EACH(remark, report, key) {
    fprintf(file, "- **%s:** ", label);
    write_text(json_string_value(remark), file);
    fputc('\n', file);
  }
  if (rf_field_length(report, key) > 0) fputc('\n', file);
}

static void write_findings(const json_t *report, bool known, FILE *file) {
  RF_EACH(group, report, "findings") {
    if (rf_field_flag(group, "known") != known) continue;
    write_between(known ? "## Known: " : "## New: ", rf_finding_title(group), "\n\n", file);
    write_between("", rf_finding_origin(group), "\n\n", file);
    RF_SCOPED char *account = rf_finding_account(group);
    write_block(account, file);
    if (!rf_field_is(group, "replay", "")) write_block(rf_field_text(group, "replay"), file);
  }
}

static void write_table(const json_t *report, const char *key, const rf_column *columns,
                        FILE *file) {
  for (const rf_column *each = columns; each->key != NULL; each++) {
    fprintf(file, "| %s ", each->heading);
  }
  fputs("|\n| --- ", file);
  for (const rf_column *each = columns + 1; each->key != NULL; each++) fputs("| ---: ", file);
  fputs("|\n", file);
  RF_EACH(row, report, key) {
    for (const rf_column *each = columns; each->key != NULL; each++) {
      write_between("| ", rf_cell_text(row, each), " ", file);
    }
    fputs("|\n", file);
  }
}

void rf_write_markdown(const json_t *report, FILE *file) {
  fprintf(file, "# riffle: %s\n\n%s", rf_field_text(report, "verdict"),
          rf_field_text(report, "summary"));
  RF_EACH(commit, report, "commits") {
    fputs(" Commit ", file);
    write_text(json_string_value(commit), file);
    fputc('.', file);
  }
  fputs("\n\n", file);
  write_remarks(report, "problems", "Incomplete", file);
  write_remarks(report, "notes", "Note", file);
  write_findings(report, false, file);
  write_findings(report, true, file);
  fputs("## Targets\n\n", file);
  write_table(report, "targets", rf_target_columns, file);
  if (rf_field_length(report, "diverged") > 0) {
    fprintf(file, "\n## Diverged cases\n\n%s\n\n", rf_diverged_words);
    write_table(report, "diverged", rf_diverged_columns, file);
  }
  fputs("\n## Shards\n\n", file);
  write_table(report, "shards", rf_shard_columns, file);
}
