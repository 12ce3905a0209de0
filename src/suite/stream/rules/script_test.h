// Plays a short script of boundary events into a ledger. Steps are separated by commas:
//
//   pull | begin | return N       a whole pull, or its two halves
//   value N ID | end N | error N CODE     pull N's callback runs
//   settle N                      pull N finishes with the end, but no callback runs yet
//   ask S | enter S               source S is pulled; with `enter` the call has not returned
//   gives S ID | ends S | fails S CODE | opens S     it answers (source 0 opens the inner one, S)
//                                 An answer that nobody asked for is asked for first.
//   shut S | drop ID | map | mapped ID | linger N    `linger` is an end whose callback runs on
//   cancel | close | closed | quiet | stuck | audit
//   loop S | recurse S            200 ready ends from S, at one stack depth or ever deeper
#ifndef RIFFLE_SUITE_STREAM_RULES_SCRIPT_TEST_H
#define RIFFLE_SUITE_STREAM_RULES_SCRIPT_TEST_H

#include <stdint.h>

// The rules that break, in order and separated by spaces. Both of the ledger's bounds are 1.
const char *rf_play(uint32_t traits, uint32_t value_count, const char *script);

#endif
