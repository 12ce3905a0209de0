// The report as one page, which runs no script and loads nothing.
#include <string.h>

#include "base/memory.h"
#include "supervisor/markup.h"
#include "supervisor/report/changes.h"
#include "supervisor/report/curve.h"
#include "supervisor/report/fields.h"
#include "supervisor/report/report.h"
#include "supervisor/report/wording.h"
#include "supervisor/timeline/page.h"

// More than this many of a kind start folded away.
enum { MOST_OPEN = 24, MOST_OPEN_FINDINGS = 10 };

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<style>\n"
    ":root { --line: #8884; --shade: #8881; }\n"
    "body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: min(2rem, 4vw) auto;"
    " padding: 0 min(1rem, 3vw); overflow-wrap: anywhere; }\n"
    ".green { --tone: #1a8a42; } .red { --tone: #d93636; } .skipped { --tone: var(--dim); }"
    " .incomplete, .known { --tone: #b27400; }\n"
    "header, section { border-left: 5px solid var(--tone); padding: .1rem 0 .1rem min(1rem, 2vw);"
    " margin: 1.2rem 0; }\n"
    "header { background: var(--shade); padding-right: 1rem; }\n"
    "h1 { margin: .6rem 0 0; } h2 { margin-top: 2rem; } h3, p { margin: .5rem 0; }\n"
    "h2 small { display: block; font-size: 15px; font-weight: 400; color: var(--dim); } ul { "
    "padding-left: 1.3rem; "
    "}\n"
    "b { color: var(--tone, inherit); }\n"
    "pre { font-size: 13px; background: var(--shade); padding: .7rem; overflow-x: auto; }\n"
    "pre.command { user-select: all; word-break: break-all; } pre.command, pre.message { "
    "white-space: pre-wrap; }\n"
    ".table { overflow-x: auto; margin-bottom: .8rem; }\n"
    ".table table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }\n"
    ".table :is(th, td) { padding: .3rem .7rem; border-bottom: 1px solid var(--line);"
    " text-align: right; white-space: nowrap; }\n"
    ".table tr > :first-child { text-align: left; white-space: normal; min-width: 9rem; }\n"
    "summary { cursor: pointer; padding: .3rem 0; }\n"
    ".cards { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(12rem, 45%), "
    "1fr));"
    " gap: .5rem; margin-bottom: .8rem; }\n"
    "figure { margin: 0; padding: .4rem .6rem; border: 1px solid var(--line); border-radius: 6px;"
    " font-size: 13px; line-height: 1.3; display: flex; flex-direction: column; gap: .3rem; }\n"
    "figcaption { font-weight: 600; flex: 1; } figure small { color: var(--dim); font-size: 12px; "
    "}\n"
    "svg text { font-size: 10px; fill: var(--dim); } .axes { fill: none; stroke: var(--rule); }\n"
    "polyline { fill: none; stroke: var(--life); stroke-width: 1.6; stroke-linejoin: round; }\n"
    ".dry polyline { stroke: var(--dim); }\n";

static void write_list(const json_t *owner, const char *key, FILE *file) {
  size_t count = rf_field_length(owner, key);
  fputs("<ul>\n", file);
  RF_EACH(remark, owner, key) {
    if (remark_at == MOST_OPEN) {
      fprintf(file, "</ul><details><summary>%zu more</summary><ul>\n", count - MOST_OPEN);
    }
    rf_write_markup(file, "<li>@</li>\n", json_string_value(remark));
  }
  fputs(count > MOST_OPEN ? "</ul></details>\n" : "</ul>\n", file);
}

static void write_remarks(const json_t *report, const char *key, const char *heading, FILE *file) {
  if (rf_field_length(report, key) == 0) return;
  rf_write_markup(file, "<h2>@</h2>\n", heading);
  write_list(report, key, file);
}

static void write_changes(const json_t *report, FILE *file) {
  json_auto_t *changes = rf_describe_changes(report);
  if (changes == NULL) return;
  rf_write_markup(file, "<h2>Since the night before <small>@</small></h2>\n",
                  rf_field_text(changes, "since"));
  write_list(changes, "lines", file);
}

static void write_text(const json_t *group, const char *key, const char *markup, FILE *file) {
  if (!rf_field_is(group, key, "")) rf_write_markup(file, markup, rf_field_text(group, key));
}

// Older result folders have the timeline only as text.
static void write_account(const json_t *group, bool is_open, FILE *file) {
  const json_t *trace = json_object_get(group, "trace");
  if (trace == NULL && rf_field_is(group, "timeline", "") && rf_field_is(group, "report", ""))
    return;
  fprintf(file, "<details%s><summary>What happened</summary>\n", is_open ? " open" : "");
  rf_page_add_trace(file, trace);
  if (trace == NULL) write_text(group, "timeline", "<pre>@</pre>\n", file);
  write_text(group, "report", "<pre>@</pre>\n", file);
  fputs("</details>\n", file);
}

static void write_finding(const json_t *group, bool is_early, FILE *file) {
  RF_SCOPED char *title = rf_finding_title(group);
  RF_SCOPED char *origin = rf_finding_origin(group);
  bool known = rf_field_flag(group, "known");
  rf_write_markup(file, "<section class=\"@\">\n<h3><b>@</b> @</h3>\n<p>@</p>\n",
                  known ? "known" : "red", rf_finding_standing(group), title, origin);
  write_text(group, "message", "<pre class=\"message\">@</pre>\n", file);
  write_account(group, is_early && !known, file);
  write_text(group, "replay",
             "<p>With the result folder copied into any checkout, this replays it:</p>\n"
             "<pre class=\"command\">@</pre>\n",
             file);
  write_text(group, "case_text", "<details><summary>The case</summary><pre>@</pre></details>\n",
             file);
  fputs("</section>\n", file);
}

static void write_findings(const json_t *report, FILE *file) {
  json_auto_t *sorted = rf_findings_by_urgency(report);
  if (rf_field_length(report, "findings") > 0) fputs("<h2>Findings</h2>\n", file);
  RF_EACH(group, sorted, "findings") write_finding(group, group_at < MOST_OPEN_FINDINGS, file);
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

static void write_table(const json_t *owner, const char *key, const rf_column *all, FILE *file) {
  RF_SCOPED rf_column *columns = rf_used_columns(owner, key, all);
  fputs("<div class=\"table\"><table>\n<tr>", file);
  for (const rf_column *each = columns; each->key != NULL; each++) {
    rf_write_markup(file, "<th>@</th>", each->heading);
  }
  fputs("</tr>\n", file);
  RF_EACH(row, owner, key) write_row(row, columns, file);
  fputs("</table></div>\n", file);
}

typedef enum { TROUBLED, GROWING, DRY, UNCOUNTED, SKIPPED, SHELVES } shelf;

static shelf shelf_of(const json_t *target) {
  if (rf_field_is(target, "verdict", "skipped")) return SKIPPED;
  if (!rf_field_is(target, "verdict", "green")) return TROUBLED;
  if (rf_field_count(target, "interleavings") == 0) return UNCOUNTED;
  return rf_field_flag(target, "dry") ? DRY : GROWING;
}

static void write_card(const json_t *target, FILE *file) {
  const char *verdict = rf_field_text(target, "verdict");
  long long count = rf_field_count(target, "runs");
  RF_SCOPED char *runs = rf_with_commas(count);
  rf_write_markup(file, "<figure class=\"@@\"><figcaption>@</figcaption>", verdict,
                  rf_field_flag(target, "dry") ? " dry" : "", rf_field_text(target, "target"));
  if (shelf_of(target) != SKIPPED) rf_write_plot(target, file);
  rf_write_markup(file, "<small><b>@</b>, @ run@", verdict, runs, count == 1 ? "" : "s");
  write_text(target, "skipped", ": @", file);
  write_text(target, "unjudged", ": @", file);
  fputs("</small></figure>\n", file);
}

static void write_shelf(const json_t *sorted, shelf which, FILE *file) {
  static const char *const headings[SHELVES] = {
      "Red or incomplete", "Still finding new interleavings",
      "Run dry, with under 1% new in the second half of their time",
      "With no count of interleavings", "Skipped"};
  size_t count = 0;
  RF_EACH(target, sorted, "targets") count += shelf_of(target) == which;
  if (count == 0) return;
  bool is_open = which == TROUBLED || (count <= MOST_OPEN && which != SKIPPED);
  fprintf(file, "<details%s><summary>%s: <strong>%zu</strong></summary><div class=\"cards\">\n",
          is_open ? " open" : "", headings[which], count);
  RF_EACH(target, sorted, "targets") {
    if (shelf_of(target) == which) write_card(target, file);
  }
  fputs("</div></details>\n", file);
}

static void write_targets(const json_t *report, FILE *file) {
  json_auto_t *sorted = rf_targets_by_urgency(report);
  fputs("<h2>Targets <small>distinct interleavings against time, over all shards</small></h2>\n",
        file);
  for (shelf each = 0; each < SHELVES; each++) write_shelf(sorted, each, file);
  fputs("<details><summary>All of them as a table</summary>\n", file);
  write_table(sorted, "targets", rf_target_columns, file);
  fputs("</details>\n", file);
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
  fprintf(file, "%s%s</style>\n", head, rf_timeline_style);
  write_header(report, file);
  write_changes(report, file);
  write_remarks(report, "problems", "What is incomplete", file);
  write_remarks(report, "notes", "Notes", file);
  write_findings(report, file);
  write_targets(report, file);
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
