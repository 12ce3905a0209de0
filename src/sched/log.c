#include "sched/log.h"

const char *rf_op_name(rf_op op) {
  static const char *const names[RF_OP_COUNT] = {
      [RF_OP_START] = "start",   [RF_OP_CREATE] = "create",       [RF_OP_EXIT] = "exit",
      [RF_OP_JOIN] = "join",     [RF_OP_LOCK] = "lock",           [RF_OP_TRYLOCK] = "trylock",
      [RF_OP_UNLOCK] = "unlock", [RF_OP_WAIT] = "wait",           [RF_OP_BLOCK] = "block",
      [RF_OP_SIGNAL] = "signal", [RF_OP_BROADCAST] = "broadcast", [RF_OP_ONCE] = "once",
      [RF_OP_SLEEP] = "sleep",   [RF_OP_YIELD] = "yield",         [RF_OP_QUIET] = "quiet",
      [RF_OP_POINT] = "point",
  };
  return names[op];
}

const char *rf_decision_name(rf_decision_kind kind) {
  static const char *const names[RF_DECIDE_COUNT] = {
      [RF_DECIDE_SWITCH] = "switch", [RF_DECIDE_PREEMPT] = "preempt",   [RF_DECIDE_WAKE] = "wake",
      [RF_DECIDE_TIMER] = "timer",   [RF_DECIDE_SPURIOUS] = "spurious",
  };
  return names[kind];
}
