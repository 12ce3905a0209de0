// The report as a Markdown summary, for a job's page or a pull request.
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "supervisor/report/changes.h"
#include "supervisor/report/fields.h"
#include "supervisor/report/report.h"
#include "supervisor/report/wording.h"

// GitHub drops a job's summary of over 1 MiB, and nobody reads a table of thousands there.
enum { MOST_ROWS = 60, MOST_REMARKS = 60, MOST_ACCOUNTS = 30, MOST_ACCOUNT_BYTES = 16 << 10 };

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

static void write_rest(size_t count, size_t most, FILE *file) {
  if (count > most) fprintf(file, "\nreport.html has %zu more.\n", count - most);
}

static void write_remarks(const json_t *report, const char *key, const char *label, FILE *file) {
  RF_EACH(remark, report, key) {
    if (remark_at == MOST_REMARKS) break;
    fprintf(file, "- %s", label);
    write_text(json_string_value(remark), file);
    fputc('\n', file);
  }
  write_rest(rf_field_length(report, key), MOST_REMARKS, file);
  if (rf_field_length(report, key) > 0) fputc('\n', file);
}

static void write_changes(const json_t *report, FILE *file) {
  json_auto_t *changes = rf_describe_changes(report);
  if (changes == NULL) return;
  write_between("## Since ", rf_format("%s", rf_field_text(changes, "since")), "\n\n", file);
  write_remarks(changes, "lines", "", file);
}

static void write_finding(const json_t *group, bool has_account, FILE *file) {
  fprintf(file, "## %s: ", rf_finding_standing(group));
  write_between("", rf_finding_title(group), "\n\n", file);
  write_between("", rf_finding_origin(group), "\n\n", file);
  RF_SCOPED char *account = rf_finding_account(group);
  has_account = has_account && strlen(account) <= MOST_ACCOUNT_BYTES;
  write_block(has_account ? account : rf_field_text(group, "message"), file);
  if (!rf_field_is(group, "replay", "")) write_block(rf_field_text(group, "replay"), file);
}

static void write_findings(const json_t *report, FILE *file) {
  json_auto_t *sorted = rf_findings_by_urgency(report);
  RF_EACH(group, sorted, "findings") {
    if (group_at < MOST_REMARKS) write_finding(group, group_at < MOST_ACCOUNTS, file);
  }
  write_rest(rf_field_length(report, "findings"), MOST_REMARKS, file);
}

static void write_table(const json_t *owner, const char *key, const rf_column *all, FILE *file) {
  RF_SCOPED rf_column *columns = rf_used_columns(owner, key, all);
  for (const rf_column *each = columns; each->key != NULL; each++) {
    fprintf(file, "| %s ", each->heading);
  }
  fputs("|\n| --- ", file);
  for (const rf_column *each = columns + 1; each->key != NULL; each++) fputs("| ---: ", file);
  fputs("|\n", file);
  RF_EACH(row, owner, key) {
    if (row_at == MOST_ROWS) break;
    for (const rf_column *each = columns; each->key != NULL; each++) {
      write_between("| ", rf_cell_text(row, each), " ", file);
    }
    fputs("|\n", file);
  }
  write_rest(rf_field_length(owner, key), MOST_ROWS, file);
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
  write_remarks(report, "problems", "**Incomplete:** ", file);
  write_remarks(report, "notes", "**Note:** ", file);
  write_changes(report, file);
  write_findings(report, file);
  json_auto_t *sorted = rf_targets_by_urgency(report);
  fputs("## Targets\n\n", file);
  write_table(sorted, "targets", rf_target_columns, file);
  if (rf_field_length(report, "diverged") > 0) {
    fprintf(file, "\n## Diverged cases\n\n%s\n\n", rf_diverged_words);
    write_table(report, "diverged", rf_diverged_columns, file);
  }
  fputs("\n## Shards\n\n", file);
  write_table(report, "shards", rf_shard_columns, file);
}
