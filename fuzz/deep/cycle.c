// Three layers each call into the next with their own lock held, and the last calls back into the
// first. Lock the catalogue | lock the table | lock the journal | each wants the next.
#include "deep.h"

static rf_mutex catalogue = RF_MUTEX_INIT, table = RF_MUTEX_INIT, journal = RF_MUTEX_INIT;
static rf_mutex rows = RF_MUTEX_INIT;
static struct state {
  unsigned tables, columns, entries, scans;
} the;

static void set_up(void) {
  the = (struct state){0};
}

static void scan(void) {
  rf_lock(&rows);
  the.scans++;
  rf_unlock(&rows);
}

static void rename_table(void) {
  rf_lock(&catalogue);
  rf_lock(&table);
  the.tables++;
  rf_unlock(&table);
  rf_unlock(&catalogue);
}

static void add_column(void) {
  rf_lock(&table);
  rf_lock(&journal);
  the.columns++;
  the.entries++;
  rf_unlock(&journal);
  rf_unlock(&table);
}

static void checkpoint(void) {
  rf_mutex *outer = rf_deep_is_fixed() ? &catalogue : &journal;
  rf_mutex *inner = rf_deep_is_fixed() ? &journal : &catalogue;
  rf_lock(outer);
  rf_lock(inner);
  the.entries = the.tables;
  rf_unlock(inner);
  rf_unlock(outer);
}

const rf_deep_bug rf_deep_cycle = {set_up, scan, {rename_table, add_column, checkpoint}, NULL};
