#include "protocol/log.h"

const rf_choice_traits rf_choice_kinds[RF_CHOICE_KINDS] = {
    [RF_CHOICE_WAITER] = {"waiter", "wakes a later waiter", .is_fault = false},
    [RF_CHOICE_READ] = {"read", "a read fails", .is_fault = true},
    [RF_CHOICE_WRITE] = {"write", "a write fails", .is_fault = true},
    [RF_CHOICE_OPEN] = {"open", "an open fails", .is_fault = true},
    [RF_CHOICE_ALLOC] = {"alloc", "allocation fails", .is_fault = true},
    [RF_CHOICE_THREAD] = {"thread", "no thread can be made", .is_fault = true},
    [RF_CHOICE_SHORT] = {"short", "a call is cut short", .is_fault = true},
    [RF_CHOICE_EINTR] = {"eintr", "a call is interrupted", .is_fault = true},
    [RF_CHOICE_SIGNAL] = {"signal", "a signal arrives", .is_fault = true},
    [RF_CHOICE_STALE_LOAD] = {"stale-load", "stale load", .is_weak_memory = true},
    [RF_CHOICE_STALE_STORE] = {"stale-store", "stale store", .is_weak_memory = true},
    [RF_CHOICE_STALE_READ] = {"stale-read", "stale read", .is_weak_memory = true},
    [RF_CHOICE_WEAK_EXCHANGE] = {"weak-exchange", "a weak exchange fails", .is_weak_memory = true},
};

const char *rf_op_name(rf_op op) {
  static const char *const names[RF_OP_COUNT] = {
      [RF_OP_START] = "start",
      [RF_OP_CREATE] = "create",
      [RF_OP_EXIT] = "exit",
      [RF_OP_JOIN] = "join",
      [RF_OP_LOCK] = "lock",
      [RF_OP_TRYLOCK] = "trylock",
      [RF_OP_UNLOCK] = "unlock",
      [RF_OP_WAIT] = "wait",
      [RF_OP_BLOCK] = "block",
      [RF_OP_SIGNAL] = "signal",
      [RF_OP_BROADCAST] = "broadcast",
      [RF_OP_ONCE] = "once",
      [RF_OP_SLEEP] = "sleep",
      [RF_OP_YIELD] = "yield",
      [RF_OP_QUIET] = "quiet",
      [RF_OP_POINT] = "point",
      [RF_OP_READ_LOCK] = "read-lock",
      [RF_OP_WRITE_LOCK] = "write-lock",
      [RF_OP_SEM_WAIT] = "sem-wait",
      [RF_OP_SEM_POST] = "sem-post",
      [RF_OP_POSTED] = "posted",
      [RF_OP_BARRIER] = "barrier",
      [RF_OP_FUTEX_WAIT] = "futex-wait",
      [RF_OP_FUTEX_WAKE] = "futex-wake",
      [RF_OP_READ] = "read",
      [RF_OP_WRITE] = "write",
      [RF_OP_LOAD] = "load",
      [RF_OP_STORE] = "store",
      [RF_OP_IO] = "io",
      [RF_OP_QUIT] = "quit",
      [RF_OP_KILL] = "kill",
      [RF_OP_PAUSE] = "pause",
  };
  return names[op];
}

const char *rf_decision_name(rf_decision_kind kind) {
  static const char *const names[RF_DECIDE_COUNT] = {
      [RF_DECIDE_SWITCH] = "switch",     [RF_DECIDE_PREEMPT] = "preempt",
      [RF_DECIDE_WAKE] = "wake",         [RF_DECIDE_TIMER] = "timer",
      [RF_DECIDE_SPURIOUS] = "spurious", [RF_DECIDE_CHOICE] = "choose",
  };
  return names[kind];
}

const char *rf_decision_op_name(const rf_decision *decision) {
  bool is_choice = decision->kind == RF_DECIDE_CHOICE;
  return is_choice ? rf_choice_kinds[decision->op].name : rf_op_name(decision->op);
}
