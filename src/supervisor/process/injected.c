#include "supervisor/process/injected.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
  uint32_t seen, failed;
} site_count;

// Of one kind, or with RF_CHOICE_KINDS of all.
static site_count count_sites(const rf_sites *sites, uint32_t kind) {
  site_count count = {0};
  for (uint32_t i = 0; sites != NULL && i < sites->count; i++) {
    uint32_t own = sites->items[i].kind;
    if (kind == RF_CHOICE_KINDS ? own == RF_CHOICE_SIGNAL : own != kind) continue;
    count.seen++;
    count.failed += sites->items[i].struck > 0;
  }
  return count;
}

static json_t *describe_kinds(const rf_sites *sites, uint32_t kinds) {
  json_t *each = json_object();
  for (uint32_t kind = 0; kind < RF_CHOICE_KINDS; kind++) {
    if ((kinds >> kind & 1) == 0) continue;
    site_count count = count_sites(sites, kind);
    const char *name = rf_choice_kinds[kind].name;
    rf_say("%s%s %u/%u", json_object_size(each) > 0 ? ", " : " (", name, count.failed, count.seen);
    json_object_set_new(each, name,
                        json_pack("{s:i,s:i}", "seen", count.seen, "failed", count.failed));
  }
  rf_say(")\n");
  return each;
}

static void describe_variation(rf_outcome *outcome) {
  const rf_variation *variation = &outcome->variation;
  if (variation->reordered[0] != '\0') {
    rf_say("  with no fault the order of %s varies, so its lines are compared in any order\n",
           variation->reordered);
    rf_json_set(&outcome->more, "output_reordered", rf_json_text(variation->reordered));
  }
  if (variation->uncompared[0] != '\0') {
    rf_say("  with no fault %s varies, so it is not compared: --check can judge it\n",
           variation->uncompared);
    rf_json_set(&outcome->more, "output_uncompared", rf_json_text(variation->uncompared));
  }
}

static void describe_signal(rf_outcome *outcome, int signal) {
  rf_say("%s: SIG%s came in %" PRIu64 " run%s\n", outcome->target, sigabbrev_np(signal),
         outcome->signalled, rf_plural(outcome->signalled));
  rf_json_set(&outcome->more, "signalled", json_integer((json_int_t)outcome->signalled));
  if (outcome->signalled > 0 || outcome->finding_count > 0 || outcome->unjudged[0] != '\0') return;
  rf_outcome_leave_unjudged(outcome,
                            "the signal never came: it needs more runs, and a program that "
                            "handles it or starts a thread",
                            NULL);
  rf_outcome_complain(outcome, outcome->target);
}

void rf_describe_faults(rf_outcome *outcome, const rf_terms *terms) {
  if (outcome->runs == 0 || outcome->is_misused) return;
  if (terms->signal != 0) describe_signal(outcome, terms->signal);
  if (terms->faults == 0) {
    rf_say("%s: no failure was injected; --faults all injects them\n", outcome->target);
    return;
  }
  site_count all = count_sites(outcome->sites, RF_CHOICE_KINDS);
  rf_say("%s: failed %u of %u call site%s", outcome->target, all.failed, all.seen,
         rf_plural(all.seen));
  rf_json_set(&outcome->more, "faults",
              json_pack("{s:i,s:i,s:I,s:o}", "seen", all.seen, "failed", all.failed, "delivered",
                        (json_int_t)outcome->delivered, "kinds",
                        describe_kinds(outcome->sites, terms->faults)));
  if (outcome->delivered > 0) {
    rf_say("  %" PRIu64 " run%s delivered the error\n", outcome->delivered,
           rf_plural(outcome->delivered));
  }
  if (outcome->flushed_at_exit) {
    rf_say("  it leaves output for exit to write, so it cannot notice if that write fails\n");
  }
  describe_variation(outcome);
  if (all.failed > 0 || outcome->finding_count > 0 || outcome->unjudged[0] != '\0') return;
  rf_outcome_leave_unjudged(outcome,
                            all.seen > 0 ? "no fault was injected: allow more runs"
                                         : "it made no call that the faults asked for could befall",
                            NULL);
  rf_outcome_complain(outcome, outcome->target);
}
