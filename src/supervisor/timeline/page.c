#include "supervisor/timeline/page.h"

#include <stdlib.h>
#include <string.h>

#include "supervisor/markup.h"
#include "supervisor/report/fields.h"
#include "supervisor/timeline/trace.h"

enum { MOST_FOLDED_ROWS = 3000, MOST_LIVES = 24 };

// A future, chunk or the like, from its first event to its last.
typedef struct {
  const char *name;
  size_t first, last;
} life;

typedef struct {
  FILE *file;
  const json_t *trace;
  unsigned number;  // among the page's timelines, to keep their ids apart
  life lives[MOST_LIVES];
  size_t life_count;
} table;

static const char style[] =
    "body{font:15px/1.45 system-ui,sans-serif;margin:1.5rem min(2rem,4vw)}\n"
    "h2{font-size:1.2rem;margin:1.5rem 0 .2rem}h2 small{font-size:.9rem;font-weight:400}\n"
    "h2 b{color:var(--bad)}h2,p{overflow-wrap:anywhere}\n"
    "p{margin:.3rem 0;white-space:pre-line;max-width:60rem}\n"
    ".dim,small,footer{color:var(--dim)}footer{margin-top:1.5rem}\n"
    "pre{font:13px/1.6 ui-monospace,monospace;overflow-x:auto}\n";

const char rf_timeline_style[] =
    ":root{color-scheme:light dark;--dim:#667085;--rule:#d0d5dd;--lane:#f6f7f9;--life:#2e7dd1;"
    "--unfair:#fdf0c4;--bad:#c0221b;--bad-back:#fde3e1}\n"
    "@media(prefers-color-scheme:dark){:root{--dim:#98a2b3;--rule:#3b4250;--lane:#1c2028;"
    "--life:#6db2f7;--unfair:#4d3d0a;--bad:#ff8d85;--bad-back:#4a1714}}\n"
    ".trace label,.trace small,td.n,.code i{color:var(--dim)}.trace small{font-size:inherit}\n"
    ".lanes{overflow:auto;max-height:90vh;margin:.5rem 0}\n"
    ".lanes table{font:13px/1.6 ui-monospace,monospace;border-collapse:collapse}\n"
    ":where(.lanes) td,:where(.lanes) th{padding:0 .7rem;white-space:nowrap}\n"
    ".lanes th{position:sticky;top:0;z-index:1;background:Canvas;text-align:left;"
    "vertical-align:bottom;border-bottom:1px solid var(--rule)}\n"
    "td.n{text-align:right}td.t{border-left:1px solid var(--rule)}td.t "
    "small{display:inline-block}\n"
    ".lanes td.t{white-space:normal;overflow-wrap:normal;min-width:7rem}\n"
    "td.t:nth-child(odd){background:var(--lane)}td.t:has(+.l){border-right:1px solid var(--rule)}\n"
    "th.l{padding:.3rem 0;font-weight:400}th.l span{writing-mode:vertical-rl;rotate:180deg}\n"
    "td.l{padding:0;min-width:1.4rem;text-align:center;color:var(--life)}\n"
    "td.on{background:linear-gradient(var(--life),var(--life)) center/3px 100% no-repeat}\n"
    "td.on.first{background-position:bottom;background-size:3px 50%}\n"
    "td.on.last{background-position:top;background-size:3px 50%}td.first.last{background:none}\n"
    "tr.event td.t{font-weight:600}tr.unfair td.t:not(:empty){background:var(--unfair)}\n"
    "tr.bad td.t:not(:empty){background:var(--bad-back);color:var(--bad);font-weight:600}\n"
    "tr.folded{display:none}.trace:has(:checked) tr.folded{display:table-row}\n"
    ".lanes button{font:inherit;padding:0;border:0;background:none;color:var(--life);"
    "text-decoration:underline;cursor:pointer}\n"
    ".code{max-width:calc(100vw - 3rem);padding:.4rem .8rem;border:1px solid var(--rule);"
    "border-radius:6px}.code::backdrop{background:#0006}\n"
    ".code pre{margin:.4rem 0;padding:0;background:none;tab-size:4}\n"
    ".code i{font-style:normal;user-select:none}.code "
    "mark{background:var(--unfair);color:inherit}\n"
    "@media(max-width:40rem){.lanes table,.code pre{font-size:11px}"
    ":where(.lanes) td,:where(.lanes) th{padding:0 .3rem}"
    ".lanes small span{display:none}}\n";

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
  const json_t *rows = json_object_get(out->trace, "rows");
  for (size_t i = json_array_size(rows); i-- > 0;) {
    const char *name = rf_field_text(json_array_get(rows, i), "about");
    life *known = find_life(out, name);
    if (known != NULL) {
      known->first = i;
    } else if (name[0] != '\0' && out->life_count < MOST_LIVES) {
      out->lives[out->life_count++] = (life){.name = name, .first = i, .last = i};
    }
  }
  qsort(out->lives, out->life_count, sizeof *out->lives, by_birth);
}

static const char *text_of(const json_t *value) {
  return json_is_string(value) ? json_string_value(value) : "";
}

static void write_head(const table *out) {
  fputs("<table><thead><tr><th>step<th>time", out->file);
  RF_EACH(name, out->trace, "threads") rf_write_markup(out->file, "<th>@", text_of(name));
  for (size_t i = 0; i < out->life_count; i++) {
    rf_write_markup(out->file, "<th class=l><span>@</span>", out->lives[i].name);
  }
  fputs("<tbody>\n", out->file);
}

static void write_cell(const table *out, const json_t *row) {
  rf_write_markup(out->file, "@", rf_field_text(row, "text"));
  if (rf_field_is(row, "line", "")) return;
  bool opens = json_is_integer(json_object_get(row, "source"));
  fputs(" <small>", out->file);
  if (opens) {
    fprintf(out->file, "<button popovertarget=code-%u-%lld>", out->number,
            rf_field_count(row, "source"));
  }
  rf_write_markup(out->file,
                  opens ? "@</button> <span>@</span></small>" : "@ <span>@</span></small>",
                  rf_field_text(row, "line"), rf_field_text(row, "function"));
}

static void write_lives(const table *out, const json_t *row, size_t at) {
  for (const life *each = out->lives; each < out->lives + out->life_count; each++) {
    fprintf(out->file, "<td class=\"l%s%s%s\">%s",
            at >= each->first && at <= each->last ? " on" : "", at == each->first ? " first" : "",
            at == each->last ? " last" : "",
            rf_field_is(row, "about", each->name) ? "&#9679;" : "");
  }
}

static void write_row(const table *out, const json_t *row, size_t at) {
  rf_write_markup(out->file, "<tr class=\"@\"><td class=n>@<td class=n>@",
                  rf_field_text(row, "kind"), rf_field_text(row, "step"),
                  rf_field_text(row, "time"));
  for (size_t i = 0; i < rf_field_length(out->trace, "threads"); i++) {
    fputs("<td class=t>", out->file);
    if ((size_t)rf_field_count(row, "thread") == i) write_cell(out, row);
  }
  write_lives(out, row, at);
  fputs("</tr>\n", out->file);
}

static void write_source(const table *out, const json_t *source, size_t index) {
  fprintf(out->file, "<div popover class=code id=code-%u-%zu>", out->number, index);
  rf_write_markup(out->file, "<strong>@</strong>@<pre>", rf_field_text(source, "file"),
                  rf_field_flag(source, "changed") ? " has changed since it was built" : "");
  RF_EACH(line, source, "lines") {
    size_t number = (size_t)rf_field_count(source, "first") + line_at;
    bool is_meant = number == (size_t)rf_field_count(source, "line");
    fprintf(out->file, "<i>%4zu</i> ", number);
    rf_write_markup(out->file, is_meant ? "<mark>@</mark>\n" : "@\n", text_of(line));
  }
  fputs("</pre></div>\n", out->file);
}

void rf_page_add_trace(FILE *file, const json_t *trace) {
  static unsigned count;
  if (rf_field_length(trace, "threads") == 0) return;
  table out = {.file = file, .trace = trace, .number = ++count};
  find_lives(&out);
  fprintf(file, "<div class=trace><label><input type=checkbox> show %s</label>\n<div class=lanes>",
          rf_field_flag(trace, "cut") ? "the last steps in full" : "every step");
  write_head(&out);
  RF_EACH(row, trace, "rows") write_row(&out, row, row_at);
  fputs("</table></div>\n", file);
  RF_EACH(source, trace, "sources") write_source(&out, source, source_at);
  fputs("</div>\n", file);
}

void rf_page_begin(FILE *file) {
  fprintf(file,
          RF_PAGE_OPENING
          "\n<html lang=en><meta charset=utf-8>\n"
          "<meta name=viewport content=\"width=device-width,initial-scale=1\">\n"
          "<meta http-equiv=Content-Security-Policy "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
          "<title>riffle replay</title>\n<style>\n%s%s</style>\n<body>\n",
          style, rf_timeline_style);
}

void rf_page_add(FILE *file, const rf_page_failure *failure) {
  rf_write_markup(file, "<section><h2><b>FAIL</b> @: @ <small>(@)</small></h2>\n<p>@</p>\n",
                  failure->target, failure->rule, failure->origin, failure->message);
  if (failure->note != NULL) rf_write_markup(file, "<p class=dim>@</p>\n", failure->note);
  if (failure->timeline != NULL) {
    json_auto_t *trace = rf_timeline_json(failure->timeline, MOST_FOLDED_ROWS);
    rf_fields_clean(trace);
    rf_page_add_trace(file, trace);
  }
  if (failure->report != NULL) rf_write_markup(file, "<pre>@</pre>\n", failure->report);
  fputs("</section>\n", file);
}

void rf_page_end(FILE *file, const char *summary) {
  rf_write_markup(file, "<footer>@</footer>\n</body></html>\n", summary);
}
