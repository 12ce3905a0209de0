// Futures, a thread pool and asynchronous generators on plain pthreads. Link riffle_stream; it
// needs nothing of the tester. Every function may be called from any thread.
//
// Misuse never passes for success. It fails the call or the stream with EINVAL, or where there is
// nothing to fail, names the mistake on standard error and aborts.
#ifndef RIFFLE_STREAM_H
#define RIFFLE_STREAM_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// ---- Errors: immutable and counted. A function that returns one returns NULL on success.

typedef struct rf_error rf_error;

// `code` is an errno value or one of your own. Never NULL: without memory it gives ENOMEM.
rf_error *rf_error_new(int code, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Takes `cause` and puts context before its message. Without memory it gives `cause` itself.
rf_error *rf_error_wrap(rf_error *cause, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
int rf_error_code(const rf_error *error);  // A wrapped error has the code of its cause.
const char *rf_error_message(const rf_error *error);
const rf_error *rf_error_cause(const rf_error *error);  // NULL at the root.
rf_error *rf_error_acquire(rf_error *error);
void rf_error_release(rf_error *error);  // NULL is fine.

// ---- Results: a value, the end or an error. Each has one owner, and passing one moves it.

// Whoever discards a value calls `drop`, unless that is NULL. No lock of ours is held then.
typedef struct rf_value {
  void *data;
  void (*drop)(void *data);
} rf_value;

typedef enum rf_result_kind { RF_RESULT_END, RF_RESULT_VALUE, RF_RESULT_ERROR } rf_result_kind;

typedef struct rf_result {
  rf_result_kind kind;
  rf_value value;
  rf_error *error;
} rf_result;

rf_result rf_result_value(void *data, void (*drop)(void *data));
rf_result rf_result_end(void);
rf_result rf_result_error(rf_error *error);  // NULL becomes an EINVAL error.
void rf_result_drop(rf_result result);

// ---- Futures: counted, and completed once. Hold a reference for the length of each call.

typedef struct rf_future rf_future;

// A callback. You own the memory, so listening cannot fail; keep it until `notify` is entered.
typedef struct rf_listener {
  void (*notify)(void *argument, rf_future *future);
  void *argument;
  struct rf_listener *next;  // The future's own.
} rf_listener;

rf_future *rf_future_new(void);                // NULL without memory.
rf_future *rf_future_ready(rf_result result);  // NULL without memory, and `result` is dropped.
rf_future *rf_future_acquire(rf_future *future);
void rf_future_release(rf_future *future);  // The last one drops the result. NULL is fine.

// Finishes the future, then runs its listeners on this thread, oldest first. If it was finished
// already, drops `result` and returns false. Not for a future from a pull or from rf_collect.
bool rf_future_complete(rf_future *future, rf_result result);
// The result, still owned by the future, or NULL while it is pending. It takes no lock.
const rf_result *rf_future_peek(const rf_future *future);
const rf_result *rf_future_wait(rf_future *future);
// Waits, then moves the result out. For a future's only reader: a value or an error leaves an
// EINVAL error in its place.
rf_result rf_future_take(rf_future *future);

// On a finished future this runs the listener at once, perhaps ahead of older ones.
void rf_future_listen(rf_future *future, rf_listener *listener);
// On a finished future this returns false instead, so that the caller can loop and not recurse.
bool rf_future_try_listen(rf_future *future, rf_listener *listener);
// True if the listener will never run. False if it has run or is about to. A listener may remove
// those behind it.
bool rf_future_unlisten(rf_future *future, rf_listener *listener);

// ---- The thread pool

typedef struct rf_pool rf_pool;

// You own the memory, so submitting cannot fail; keep it until `run` is entered.
typedef struct rf_task {
  void (*run)(void *argument);
  void *argument;
  struct rf_task *next;  // The pool's own.
} rf_task;

// If one thread cannot start, the others are joined and the error says why.
rf_error *rf_pool_new(size_t threads, rf_pool **pool);
// Tasks start in the order submitted.
void rf_pool_submit(rf_pool *pool, rf_task *task);
// Runs every task, those that tasks submit included, and joins the threads. Not from a task.
void rf_pool_destroy(rf_pool *pool);

// ---- Generators

typedef struct rf_generator rf_generator;

// To write a source, make an rf_generator its first member and keep the two contracts below.
// An operator never enters a source from two threads at once, and only readahead pulls one again
// while a pull is pending. It takes the result out of each future, so no two pulls may share one.
typedef struct rf_generator_type {
  rf_future *(*pull)(rf_generator *generator);
  void (*close)(rf_generator *generator, void (*closed)(void *argument), void *argument);
} rf_generator_type;

struct rf_generator {
  const rf_generator_type *type;
};

// Asks for the next result, and gives you a reference to it. After the end or an error comes the
// end. NULL means that there was no memory: nothing was pulled, and you may try again.
rf_future *rf_generator_pull(rf_generator *generator);
// Takes the generator, and closes its sources in turn. Pending pulls complete, the oldest with
// ECANCELED if the stream was cut short. `closed`, unless NULL, runs once all work has stopped and
// everything is freed: on any thread, perhaps before this returns.
void rf_generator_close(rf_generator *generator, void (*closed)(void *argument), void *argument);
// Not from one of the stream's own callbacks, which close would wait for.
void rf_generator_close_and_wait(rf_generator *generator);

// A generator as a value, for a stream of streams. Dropping it closes it.
rf_result rf_result_generator(rf_generator *generator);
// A source of ready values. The array is copied, and on success the values are moved.
rf_error *rf_generate(const rf_value *values, size_t count, rf_generator **stream);

// ---- Operators. Each takes `*stream` and puts the new stream in its place; on an error it leaves
// `*stream` as it was. None pulls before it is pulled. All take several pulls at once, from any
// threads, and finish their futures in the order handed out. A limit of 0 is EINVAL.

// Flattens a stream of streams, with up to `limit` open and one value buffered for each.
rf_error *rf_merge(rf_generator **stream, size_t limit);
// The same, but all of one stream's values come before the next one's.
rf_error *rf_sequenced_merge(rf_generator **stream, size_t limit);
rf_error *rf_concat(rf_generator **stream);

// Takes `value` and returns a reference to what replaces it, or NULL without memory. The future
// may also fail, or end the stream. The map takes its result, so it must have no other reader.
typedef rf_future *rf_map_function(void *context, rf_value value);
// Calls are made one at a time, but their futures overlap. Keep `context` until close completes.
rf_error *rf_map(rf_generator **stream, rf_map_function *function, void *context);

// Stays `limit` pulls ahead of the consumer. The source must take several pulls at once.
rf_error *rf_readahead(rf_generator **stream, size_t limit);
// Pulls the source and runs callbacks on `pool`. Keep the pool until close completes.
rf_error *rf_transfer(rf_generator **stream, rf_pool *pool);
// When `signal` completes, closes the source and fails with the signal's error, or else ECANCELED.
rf_error *rf_cancel(rf_generator **stream, rf_future *signal);

typedef struct rf_values {
  rf_value *items;
  size_t count;
} rf_values;

// On success takes `stream`, reads it to the end and closes it. Then `*all` completes with an
// error, or with a value whose data is an rf_values of everything: never with a part.
rf_error *rf_collect(rf_generator *stream, rf_future **all);

#ifdef __cplusplus
}
#endif

#endif
