// Check an asynchronous stream of your own against every scenario, fault and rule. riffle plays
// both the source that it reads and the consumer that reads it. Fill in an rf_subject, and call
// rf_check_stream from rf_test.
#ifndef RIFFLE_SUBJECT_H
#define RIFFLE_SUBJECT_H

#include <riffle/test.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// ---- What riffle gives your stream. Each call works from any thread.

typedef struct rf_source rf_source;

typedef enum rf_item_kind {
  RF_ITEM_END,
  RF_ITEM_VALUE,   // `id` is positive. Pass it on unchanged.
  RF_ITEM_ERROR,   // `id` is the cause. Pass it on; your own are ECANCELED, ENOMEM and EAGAIN.
  RF_ITEM_SOURCE,  // An inner source, for a subject that flattens.
} rf_item_kind;

typedef struct rf_item {
  rf_item_kind kind;
  int id;
  rf_source *source;
} rf_item;

typedef void rf_answer(void *argument, rf_item item);

// `answer` runs once: before this returns, or later on another thread.
void rf_source_pull(rf_source *source, rf_answer *answer, void *argument);
// The same, but it waits.
rf_item rf_source_read(rf_source *source);
// `closed` runs once every pull has been answered: before this returns, or on another thread.
void rf_source_close(rf_source *source, void (*closed)(void *argument), void *argument);
// An asynchronous function for RF_TRAIT_MAPS. It answers with the value, or frees it and fails.
void rf_item_map(int id, rf_answer *answer, void *argument);
// The destructor of a value, for RF_TRAIT_DROPS_VALUES.
void rf_item_drop(int id);

// ---- What you give riffle

enum {
  // What the stream does.
  RF_TRAIT_FLATTENS = 1 << 0,            // Its source gives inner sources, and they the values.
  RF_TRAIT_KEEPS_SOURCE_ORDER = 1 << 1,  // One inner source's values all precede the next one's.
  RF_TRAIT_FILLS_SLOTS = 1 << 2,         // Under demand it keeps `max_open` inner sources open,
                                         // or if it has none, `max_buffered` pulls ahead.
  RF_TRAIT_MAPS = 1 << 3,                // It passes each value through rf_item_map.
  RF_TRAIT_CLOSES_SOURCES = 1 << 4,      // Close calls rf_source_close on all it was given.
  RF_TRAIT_DROPS_VALUES = 1 << 5,        // Every value ends in rf_item_drop, delivered or not.
  RF_TRAIT_READS_AHEAD = 1 << 6,         // It may pull its source with a pull pending.
  RF_TRAIT_READS_INNER_AHEAD = 1 << 7,   // The same for inner sources.

  // What it can take. Without these, one thread pulls and waits, and nothing runs out.
  RF_TRAIT_PULLS_IN_FLIGHT = 1 << 8,       // A pull while earlier ones are pending.
  RF_TRAIT_PULLS_FROM_CALLBACKS = 1 << 9,  // A pull from inside a future's callback.
  RF_TRAIT_CONCURRENT_PULLS = 1 << 10,     // A pull before another has returned.
  RF_TRAIT_SURVIVES_NO_MEMORY = 1 << 11,   // A failed malloc.
  RF_TRAIT_SURVIVES_NO_THREAD = 1 << 12,   // A failed pthread_create.

  // What it does not promise.
  RF_TRAIT_CONTINUES_AFTER_ERROR = 1 << 13,  // More errors and values may follow an error.
  RF_TRAIT_FAILS_WITH_REQUESTS = 1 << 14,    // Requests may be outstanding at an error,
  RF_TRAIT_ENDS_WITH_REQUESTS = 1 << 15,     // or at the end.

  // What it promises beyond the rules.
  RF_TRAIT_FAILS_IN_ORDER = 1 << 16,  // The values before an error all arrive. Not with FLATTENS.
  RF_TRAIT_FAILS_AT_CLOSE = 1 << 17,  // Pulls that close cuts short get an error before any end.

  // More that it can take.
  RF_TRAIT_CLOSES_FROM_CALLBACKS = 1 << 18,  // Close from a future's callback. `closed` runs only
                                             // once that callback has returned.

  // More that it does.
  RF_TRAIT_WAITS_IN_ANSWERS = 1 << 19,  // Its rf_answer may block until the consumer pulls again.
};

#define RF_UNBOUNDED UINT32_MAX

// One run's configuration. Later releases may add members at the end.
typedef struct rf_setup {
  rf_source *source;
  uint32_t limit;    // From 1 to `max_limit`: your stream's depth, width or capacity.
  uint32_t threads;  // A size for a pool of your own.
  // The stream's bounds. Both start at `limit`; `open` changes them if it promises otherwise.
  uint32_t max_open;      // Inner sources taken and not yet ended.
  uint32_t max_buffered;  // Values taken beyond those asked for.
} rf_setup;

// Zero it first: later releases add members at the end, for which zero changes nothing.
typedef struct rf_subject {
  size_t size;  // sizeof(rf_subject)
  const char *name;
  uint32_t traits;
  uint32_t max_limit;

  // Returns the stream. NULL only if an injected fault struck, and then with nothing left running.
  void *(*open)(rf_setup *setup);

  // A stream without futures gives `request` alone, and calls `answer` once. It may block.
  void (*request)(void *stream, rf_answer *answer, void *argument);

  // A stream with futures gives these four instead.
  void *(*pull)(void *stream);
  void (*listen)(void *future, rf_answer *answer, void *argument);
  // Is it finished, and with what? This runs unseen by the scheduler and by TSan. It must change
  // nothing, and take no lock that your code holds while it calls riffle.
  bool (*peek)(void *future, rf_item *item);
  void (*release)(void *future);  // At the end of the run, before `destroy`.

  // The rest is optional. `cancel` may race with pulls.
  void (*cancel)(void *stream);
  // Called once, with no pull in progress, though futures may be pending. Call `closed` when all
  // work has stopped. A stream without it is always read to its end or its error.
  void (*close)(void *stream, void (*closed)(void *argument), void *argument);
  // Called last, when the sources are idle. Join your threads and free everything.
  void (*destroy)(void *stream);
} rf_subject;

// Draws one scenario, runs it on `subject` and reports each rule that is broken. Once a run.
void rf_check_stream(const rf_subject *subject);

#ifdef __cplusplus
}
#endif

#endif
