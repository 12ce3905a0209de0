// A set of thread ids. Only the words that the run has needed so far are touched.
#ifndef RIFFLE_WORKER_SCHED_THREAD_SET_H
#define RIFFLE_WORKER_SCHED_THREAD_SET_H

#include "base/util.h"
#include "protocol/log.h"

// Threads alive at once. Sets are copied at most steps, which in a target would show.
#ifdef RF_PRELOADED
enum { RF_THREAD_ROOM = RF_MAX_THREADS };
#else
enum { RF_THREAD_ROOM = 256 };
#endif

typedef struct {
  uint64_t words[RF_THREAD_ROOM / 64];
} rf_thread_set;

// How many words after the first are in use: nearly always none.
extern __attribute__((visibility("hidden"))) unsigned rf_set_extra_words;

// A choice with no branch, for a condition that a random schedule makes unpredictable.
#define RF_EITHER(condition, if_so, if_not) \
  (__builtin_unpredictable(condition) ? (if_so) : (if_not))

// NOLINTNEXTLINE(bugprone-macro-parentheses): `w` is a name being declared
#define RF_FOR_EXTRA_WORDS(w) for (unsigned w = 1; RF_UNLIKELY((w) <= rf_set_extra_words); (w)++)

// Where the compiler knows that there is one word, this lets it keep a set in a register.
static inline unsigned rf_set_word(unsigned id) {
  return __builtin_constant_p(rf_set_extra_words) && rf_set_extra_words == 0 ? 0 : id / 64;
}

static inline void rf_set_add(rf_thread_set *set, unsigned id) {
  set->words[rf_set_word(id)] |= (uint64_t)1 << (id % 64);
}

static inline void rf_set_remove(rf_thread_set *set, unsigned id) {
  set->words[rf_set_word(id)] &= ~((uint64_t)1 << (id % 64));
}

static inline void rf_set_add_if(rf_thread_set *set, unsigned id, bool condition) {
  set->words[rf_set_word(id)] |= (uint64_t)condition << (id % 64);
}

static inline void rf_set_remove_if(rf_thread_set *set, unsigned id, bool condition) {
  set->words[rf_set_word(id)] &= ~((uint64_t)condition << (id % 64));
}

static inline bool rf_set_has(const rf_thread_set *set, unsigned id) {
  return (set->words[rf_set_word(id)] >> (id % 64) & 1) != 0;
}

static inline bool rf_set_empty(const rf_thread_set *set) {
  uint64_t any = set->words[0];
  RF_FOR_EXTRA_WORDS(w) any |= set->words[w];
  return any == 0;
}

static inline void rf_set_add_all(rf_thread_set *set, const rf_thread_set *other) {
  set->words[0] |= other->words[0];
  RF_FOR_EXTRA_WORDS(w) set->words[w] |= other->words[w];
}

static inline void rf_set_remove_all(rf_thread_set *set, const rf_thread_set *other) {
  set->words[0] &= ~other->words[0];
  RF_FOR_EXTRA_WORDS(w) set->words[w] &= ~other->words[w];
}

static inline rf_thread_set rf_set_without(const rf_thread_set *set, const rf_thread_set *other) {
  rf_thread_set rest = {{set->words[0] & ~other->words[0]}};
  RF_FOR_EXTRA_WORDS(w) rest.words[w] = set->words[w] & ~other->words[w];
  return rest;
}

static inline rf_thread_set rf_set_within(const rf_thread_set *set, const rf_thread_set *other) {
  rf_thread_set outside = rf_set_without(set, other);
  return rf_set_without(set, &outside);
}

static inline rf_thread_set rf_set_either(bool condition, const rf_thread_set *if_so,
                                          const rf_thread_set *if_not) {
  rf_thread_set set = {{RF_EITHER(condition, if_so->words[0], if_not->words[0])}};
  RF_FOR_EXTRA_WORDS(w) set.words[w] = condition ? if_so->words[w] : if_not->words[w];
  return set;
}

static inline unsigned rf_set_count(const rf_thread_set *set) {
  int count = __builtin_popcountll(set->words[0]);
  RF_FOR_EXTRA_WORDS(w) count += __builtin_popcountll(set->words[w]);
  return (unsigned)count;
}

// The lowest member that is at least `from`, or RF_NO_THREAD.
static inline unsigned rf_set_next(const rf_thread_set *set, unsigned from) {
  uint64_t mask = ~(uint64_t)0 << (from % 64);
  for (unsigned w = from / 64; w <= rf_set_extra_words; w++, mask = ~(uint64_t)0) {
    uint64_t word = set->words[w] & mask;
    if (word != 0) return w * 64 + (unsigned)__builtin_ctzll(word);
  }
  return RF_NO_THREAD;
}

static inline unsigned rf_nth_bit(uint64_t word, unsigned n) {
#if defined(__x86_64__)
  // A loop of random length would be mispredicted at nearly every step.
  if (RF_LIKELY(__builtin_cpu_supports("bmi2"))) {
    __asm__ volatile("pdep %1, %2, %0" : "=r"(word) : "r"(word), "r"((uint64_t)1 << n));
    n = 0;
  }
#endif
  for (; n > 0; n--) word &= word - 1;
  return (unsigned)__builtin_ctzll(word);
}

// The nth lowest member, counting from 0. There must be one.
static inline unsigned rf_set_nth(const rf_thread_set *set, unsigned n) {
  unsigned w = 0;
  while (RF_UNLIKELY(w < rf_set_extra_words) &&
         n >= (unsigned)__builtin_popcountll(set->words[w])) {
    n -= (unsigned)__builtin_popcountll(set->words[w++]);
  }
  return w * 64 + rf_nth_bit(set->words[w], n);
}

typedef struct {
  unsigned word;
  uint64_t bits;
} rf_set_walk;

static inline unsigned rf_set_walk_on(const rf_thread_set *set, rf_set_walk *walk) {
  for (; walk->bits == 0; walk->bits = set->words[++walk->word]) {
    if (RF_LIKELY(walk->word == rf_set_extra_words)) return RF_NO_THREAD;
  }
  unsigned id = walk->word * 64 + (unsigned)__builtin_ctzll(walk->bits);
  walk->bits &= walk->bits - 1;
  return id;
}

// The body may remove the member that it is given.
// NOLINTBEGIN(bugprone-macro-parentheses): `id` is a name being declared
#define RF_FOR_EACH_ID(id, set)                                                           \
  for (rf_set_walk walk = {0, (set)->words[0]}, *once = &walk; once != NULL; once = NULL) \
    for (unsigned id; ((id) = rf_set_walk_on(set, &walk)) != RF_NO_THREAD;)
// NOLINTEND(bugprone-macro-parentheses)

#endif
