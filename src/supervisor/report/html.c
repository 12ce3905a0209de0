// The report as one page, which runs no script and loads nothing.
#include <string.h>

#include "base/memory.h"
#include "supervisor/markup.h"
#include "supervisor/report/fields.h"
#include "supervisor/report/report.h"
#include "supervisor/report/wording.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<style>\n"
    ":root { color-scheme: light dark; --line: #8884; --shade: #8881; }\n"
    "body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto;"
    " padding: 0 1rem; overflow-wrap: break-word; }\n"
    ".green { --tone: #1a8a42; } .red { --tone: #d93636; }"
    " .incomplete, .known { --tone: #b27400; }\n"
    "header, section { border-left: 5px solid var(--tone); padding: .1rem 1rem; margin: 1.2rem 0; "
    "}\n"
    "header { background: var(--shade); }\n"
    "h1 { margin: .6rem 0 0; } h2 { margin-top: 2rem; } h3, p { margin: .5rem 0; }\n"
    "b { color: var(--tone, inherit); }\n"
    "pre { font-size: 13px; background: var(--shade); padding: .7rem; overflow-x: auto; }\n"
    "pre.command { user-select: all; }\n"
    ".table { overflow-x: auto; margin-bottom: .8rem; }\n"
    "table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }\n"
    "th, td { padding: .3rem .7rem; border-bottom: 1px solid var(--line); text-align: right;"
    " white-space: nowrap; }\n"
    "tr > :first-child { text-align: left; }\n"
    "summary { cursor: pointer; margin: .3rem 0; }\n"
    "</style>\n";

static void write_remarks(const json_t *report, const char *key, const char *heading, FILE *file) {
  if (rf_field_length(report, key) == 0) return;
  rf_write_markup(file, "<h2>@</h2>\n<ul>\n", heading);
  RF_EACH(remark, report, key) rf_write_markup(file, "<li>@</li>\n", json_string_value(remark));
  fputs("</ul>\n", file);
}

static void write_finding(const json_t *group, FILE *file) {
  RF_SCOPED char *title = rf_finding_title(group);
  RF_SCOPED char *origin = rf_finding_origin(group);
  RF_SCOPED char *account = rf_finding_account(group);
  bool known = rf_field_flag(group, "known");
  rf_write_markup(file, "<section class=\"@\">\n<h3><b>@</b> @</h3>\n<p>@</p>\n<pre>@</pre>\n",
                  known ? "known" : "red", known ? "Known" : "New", title, origin, account);
  if (!rf_field_is(group, "replay", "")) {
    rf_write_markup(file,
                    "<p>With the result folder copied into any checkout, this replays it:</p>\n"
                    "<pre class=\"command\">@</pre>\n",
                    rf_field_text(group, "replay"));
  }
  if (!rf_field_is(group, "case_text", "")) {
    rf_write_markup(file, "<details><summary>The case</summary><pre>@</pre></details>\n",
                    rf_field_text(group, "case_text"));
  }
  fputs("</section>\n", file);
}

static void write_findings(const json_t *report, bool known, FILE *file) {
  RF_EACH(group, report, "findings") {
    if (rf_field_flag(group, "known") == known) write_finding(group, file);
  }
}

static void write_row(const json_t *row, const rf_column *columns, FILE *file) {
  fputs("<tr>", file);
  for (const rf_column *each = columns; each->key != NULL; each++) {
    RF_SCOPED char *text = rf_cell_text(row, each);
    bool is_verdict = strcmp(each->key, "verdict") == 0;
    rf_write_markup(file, is_verdict ? "<td><b class=\"@\">@</b></td>" : "<td>@</td>", text, text);
  }
  fputs("</tr>\n", file);
}

static void write_table(const json_t *owner, const char *key, const rf_column *columns,
                        FILE *file) {
  fputs("<div class=\"table\"><table>\n<tr>", file);
  for (const rf_column *each = columns; each->key != NULL; each++) {
    rf_write_markup(file, "<th>@</th>", each->heading);
  }
  fputs("</tr>\n", file);
  RF_EACH(row, owner, key) write_row(row, columns, file);
  fputs("</table></div>\n", file);
}

static void write_header(const json_t *report, FILE *file) {
  const char *verdict = rf_field_text(report, "verdict");
  rf_write_markup(file, "<title>riffle: @</title>\n", verdict);
  rf_write_markup(file, "<header class=\"@\">\n<h1>riffle: <b>@</b></h1>\n<p>@", verdict, verdict,
                  rf_field_text(report, "summary"));
  RF_EACH(commit, report, "commits") {
    rf_write_markup(file, " Commit <code>@</code>.", json_string_value(commit));
  }
  fputs("</p>\n</header>\n", file);
}

void rf_write_report_page(const json_t *report, FILE *file) {
  fputs(head, file);
  write_header(report, file);
  write_remarks(report, "problems", "What is incomplete", file);
  write_remarks(report, "notes", "Notes", file);
  if (rf_field_length(report, "findings") > 0) fputs("<h2>Findings</h2>\n", file);
  write_findings(report, false, file);
  write_findings(report, true, file);
  fputs("<h2>Targets</h2>\n", file);
  write_table(report, "targets", rf_target_columns, file);
  if (rf_field_length(report, "diverged") > 0) {
    rf_write_markup(file, "<h2>Diverged cases</h2>\n<p>@</p>\n", rf_diverged_words);
    write_table(report, "diverged", rf_diverged_columns, file);
  }
  fputs("<h2>Shards</h2>\n", file);
  write_table(report, "shards", rf_shard_columns, file);
  RF_EACH(shard, report, "shards") {
    if (rf_field_length(shard, "searches") == 0) continue;
    rf_write_markup(file, "<details><summary>Searches and seeds in @</summary>\n",
                    rf_field_text(shard, "folder"));
    write_table(shard, "searches", rf_search_columns, file);
    fputs("</details>\n", file);
  }
  fputs("</html>\n", file);
}
