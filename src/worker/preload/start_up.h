// The draws that a run makes about its start-up, and the end of that: see sched/start_up.c.
#ifndef RIFFLE_WORKER_PRELOAD_START_UP_H
#define RIFFLE_WORKER_PRELOAD_START_UP_H

#include <stdbool.h>
#include <stdint.h>

// 1 if the threads that libraries start as they are loaded are scheduled from their creation.
#define RF_LOADING_DRAW "scheduler.loading"

void rf_start_up_set_up(void);
// In a run's process, before the program goes on from where its server stopped it.
void rf_begin_start_up(void);
// The calling thread is about to make another.
void rf_note_early_thread(void);
// It does nothing if the start-up is over.
void rf_end_start_up(void);

// What the start-up so far depends on.
bool rf_has_loaded_thread(void);
uint32_t rf_start_up_entropy(void);

#endif
