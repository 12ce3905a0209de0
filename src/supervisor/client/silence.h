// How long a command has been silent, less the time that a busy machine took from it.
#ifndef RIFFLE_SUPERVISOR_CLIENT_SILENCE_H
#define RIFFLE_SUPERVISOR_CLIENT_SILENCE_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
  pid_t group;
  double limit_s;
  bool started;  // it has shown a sign of life
  double silent_s;
  double sampled_s;
  double cpu_s;  // at that sample; negative if there is none
} rf_silence;

rf_silence rf_silence_begin(pid_t group, double limit_s);
// At a sign of life. The next `excused_s` of silence is one that the server asked for.
void rf_silence_break(rf_silence *silence, double excused_s);
bool rf_silence_is_too_long(rf_silence *silence);

#endif
