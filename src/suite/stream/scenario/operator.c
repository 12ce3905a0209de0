#include "suite/stream/scenario/chain.h"

typedef struct pull {
  rf_pull_record record;
  rf_ledger *ledger;
  rf_answer *answer;
  void *argument;
} pull;

static void on_completed(void *argument, rf_item item) {
  const pull *completed = argument;
  rf_ledger *ledger = completed->ledger;
  if (rf_ledger_callback_begins(ledger, argument, item)) {
    completed->answer(completed->argument, item);
  }
  rf_ledger_callback_returns(ledger);
}

void rf_operator_pull(rf_operator *self, rf_answer *answer, void *argument) {
  const rf_subject *subject = self->subject;
  pull *next = rf_run_arena_take(&self->chain->arena, sizeof *next);
  next->ledger = &self->ledger;
  next->answer = answer;
  next->argument = argument;
  rf_ledger_pull_begins(&self->ledger, &next->record);
  if (subject->request) {
    subject->request(self->stream, on_completed, next);
    rf_ledger_pull_returns(&self->ledger, &next->record, NULL);
    return;
  }
  void *future = subject->pull(self->stream);
  if (!future) rf_give_up("The pull of subject \"%s\" returned NULL.", subject->name);
  rf_ledger_pull_returns(&self->ledger, &next->record, future);
  subject->listen(future, on_completed, next);
}

void rf_operator_cancel(rf_operator *self) {
  rf_ledger_cancel_begins(&self->ledger);
  self->subject->cancel(self->stream);
  rf_ledger_cancel_returns(&self->ledger);
}

typedef struct closing {
  rf_ledger *ledger;
  void (*closed)(void *argument);
  void *argument;
} closing;

static void on_closed(void *argument) {
  const closing *close = argument;
  rf_observe_begin();
  bool is_first = !close->ledger->closed;
  rf_ledger_close_completes(close->ledger);
  rf_observe_end();
  if (is_first) close->closed(close->argument);
}

void rf_operator_close(rf_operator *self, void (*closed)(void *argument), void *argument) {
  closing *close = rf_run_arena_take(&self->chain->arena, sizeof *close);
  *close = (closing){&self->ledger, closed, argument};
  rf_ledger_close_begins(&self->ledger);
  self->subject->close(self->stream, on_closed, close);
}
