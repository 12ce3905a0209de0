// The attributes with which the subject creates a thread.
#ifndef RIFFLE_WORKER_SCHED_MODEL_ATTRIBUTES_H
#define RIFFLE_WORKER_SCHED_MODEL_ATTRIBUTES_H

#include <pthread.h>
#include <stdbool.h>

// Whether they ask for what a fiber lacks: a given stack, a signal mask or a scheduling policy.
bool rf_attributes_need_a_thread(const pthread_attr_t *attributes);
// Gives `to` all that `from` asks for, but for detachment and cores, which the model keeps.
void rf_copy_attributes(pthread_attr_t *to, const pthread_attr_t *from);

#endif
