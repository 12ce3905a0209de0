#include "supervisor/timeline/page.h"

#include <stdlib.h>
#include <string.h>

#include "supervisor/markup.h"

// Of a longer run, the page has the short form's rows and the last of the others.
enum { MOST_FOLDED_ROWS = 3000, MOST_LIVES = 24 };

// A future, chunk or the like, from its first event to its last.
typedef struct {
  const char *name;
  size_t first, last;
} life;

typedef struct {
  FILE *file;
  const rf_timeline *timeline;
  uint16_t threads[RF_MAX_THREADS];
  size_t thread_count;
  life lives[MOST_LIVES];
  size_t life_count;
} table;

static const char style[] =
    ":root{color-scheme:light dark;--dim:#667085;--rule:#d0d5dd;--lane:#f6f7f9;--life:#2e7dd1;"
    "--unfair:#fdf0c4;--bad:#c0221b;--bad-back:#fde3e1}\n"
    "@media(prefers-color-scheme:dark){:root{--dim:#98a2b3;--rule:#3b4250;--lane:#1c2028;"
    "--life:#6db2f7;--unfair:#4d3d0a;--bad:#ff8d85;--bad-back:#4a1714}}\n"
    "body{font:15px/1.45 system-ui,sans-serif;margin:1.5rem 2rem}\n"
    "h2{font-size:1.2rem;margin:1.5rem 0 .2rem}h2 small{font-size:.9rem;font-weight:400}h2 "
    "b{color:var(--bad)}p{margin:.3rem 0;white-space:pre-line;"
    "max-width:60rem}\n"
    ".dim,small,footer,td.n{color:var(--dim)}small{font-size:inherit}footer{margin-top:1.5rem}\n"
    "table,pre{font:13px/1.6 ui-monospace,monospace}pre{overflow-x:auto}\n"
    "table{border-collapse:collapse;margin-top:.5rem}td,th{padding:0 .7rem;white-space:nowrap}\n"
    "th{position:sticky;top:0;z-index:1;background:Canvas;text-align:left;vertical-align:bottom;"
    "border-bottom:1px solid var(--rule)}\n"
    "td.n{text-align:right}td.t{border-left:1px solid var(--rule)}\n"
    "td.t:nth-child(odd){background:var(--lane)}td.t:has(+.l){border-right:1px solid var(--rule)}\n"
    "th.l{padding:.3rem 0;font-weight:400}th.l span{writing-mode:vertical-rl;rotate:180deg}\n"
    "td.l{padding:0;min-width:1.4rem;text-align:center;color:var(--life)}\n"
    "td.on{background:linear-gradient(var(--life),var(--life)) center/3px 100% no-repeat}\n"
    "td.on.first{background-position:bottom;background-size:3px 50%}\n"
    "td.on.last{background-position:top;background-size:3px 50%}td.first.last{background:none}\n"
    "tr.event td.t{font-weight:600}tr.unfair td.t:not(:empty){background:var(--unfair)}\n"
    "tr.bad td.t:not(:empty){background:var(--bad-back);color:var(--bad);font-weight:600}\n"
    "tr.folded{display:none}section:has(:checked) tr.folded{display:table-row}\n";

static life *find_life(table *out, const char *name) {
  for (size_t i = 0; i < out->life_count; i++) {
    if (strcmp(out->lives[i].name, name) == 0) return &out->lives[i];
  }
  return NULL;
}

static int by_birth(const void *one, const void *other) {
  return ((const life *)one)->first < ((const life *)other)->first ? -1 : 1;
}

// From the end, so that those nearest the finding get the columns.
static void find_lives(table *out) {
  for (size_t i = out->timeline->row_count; i-- > 0;) {
    const char *name = out->timeline->rows[i].about;
    life *known = find_life(out, name);
    if (known != NULL) {
      known->first = i;
    } else if (name[0] != '\0' && out->life_count < MOST_LIVES) {
      out->lives[out->life_count++] = (life){.name = name, .first = i, .last = i};
    }
  }
  qsort(out->lives, out->life_count, sizeof *out->lives, by_birth);
}

static void write_head(const table *out) {
  fputs("<table><thead><tr><th>step<th>time", out->file);
  for (size_t i = 0; i < out->thread_count; i++) {
    rf_write_markup(out->file, "<th>@", out->timeline->names[out->threads[i]]);
  }
  for (size_t i = 0; i < out->life_count; i++) {
    rf_write_markup(out->file, "<th class=l><span>@</span>", out->lives[i].name);
  }
  fputs("<tbody>\n", out->file);
}

static const char *class_of(const rf_row *row) {
  if (!row->shown) return "folded";
  if (row->kind >= RF_ROW_FINDING) return "bad";
  if (row->kind == RF_ROW_PREEMPT || row->kind == RF_ROW_DISTURB || row->kind == RF_ROW_FAULT)
    return "unfair";
  return row->kind == RF_ROW_EVENT ? "event" : "call";
}

static void write_cell(const table *out, const rf_row *row) {
  char label[RF_LABEL_SIZE];
  rf_row_label(out->timeline, row, label);
  rf_write_markup(out->file, "@", label);
  if (row->site.line[0] == '\0') return;
  rf_write_markup(out->file, " <small>@ @</small>", row->site.line, row->site.function);
}

static void write_lives(const table *out, size_t at) {
  for (const life *each = out->lives; each < out->lives + out->life_count; each++) {
    fprintf(out->file, "<td class=\"l%s%s%s\">%s",
            at >= each->first && at <= each->last ? " on" : "", at == each->first ? " first" : "",
            at == each->last ? " last" : "",
            strcmp(out->timeline->rows[at].about, each->name) == 0 ? "&#9679;" : "");
  }
}

static void write_row(const table *out, size_t at) {
  const rf_row *row = &out->timeline->rows[at];
  char step[16] = "";
  char time[32] = "";
  if (row->kind > RF_ROW_FINDING) {
    snprintf(step, sizeof step, "end");
  } else if (out->timeline->scheduled) {
    snprintf(step, sizeof step, "%u", row->step);
    if (row->time_ns > 0) rf_format_time(row->time_ns, time, sizeof time);
  }
  fprintf(out->file, "<tr class=%s><td class=n>%s<td class=n>%s", class_of(row), step, time);
  for (size_t i = 0; i < out->thread_count; i++) {
    fputs("<td class=t>", out->file);
    if (out->threads[i] == row->thread) write_cell(out, row);
  }
  write_lives(out, at);
  fputs("</tr>", out->file);
}

static void write_timeline(FILE *file, const rf_timeline *timeline) {
  table out = {.file = file, .timeline = timeline};
  out.thread_count = rf_timeline_threads(timeline, false, out.threads);
  if (out.thread_count == 0) return;
  find_lives(&out);
  fprintf(file, "<label class=dim><input type=checkbox> show %s</label>\n",
          timeline->row_count > MOST_FOLDED_ROWS ? "the last steps in full" : "every step");
  write_head(&out);
  for (size_t i = 0; i < timeline->row_count; i++) {
    if (!timeline->rows[i].shown && i + MOST_FOLDED_ROWS < timeline->row_count) continue;
    write_row(&out, i);
    fputc('\n', file);
  }
  fputs("</table>\n", file);
}

void rf_page_begin(FILE *file) {
  fprintf(file,
          RF_PAGE_OPENING
          "\n<html lang=en><meta charset=utf-8>\n"
          "<meta name=viewport content=\"width=device-width,initial-scale=1\">\n"
          "<meta http-equiv=Content-Security-Policy "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
          "<title>riffle replay</title>\n<style>\n%s</style>\n<body>\n",
          style);
}

void rf_page_add(FILE *file, const rf_page_failure *failure) {
  rf_write_markup(file, "<section><h2><b>FAIL</b> @: @ <small>(@)</small></h2>\n<p>@</p>\n",
                  failure->target, failure->rule, failure->origin, failure->message);
  if (failure->note != NULL) rf_write_markup(file, "<p class=dim>@</p>\n", failure->note);
  if (failure->timeline != NULL) write_timeline(file, failure->timeline);
  if (failure->report != NULL) rf_write_markup(file, "<pre>@</pre>\n", failure->report);
  fputs("</section>\n", file);
}

void rf_page_end(FILE *file, const char *summary) {
  rf_write_markup(file, "<footer>@</footer>\n</body></html>\n", summary);
}
