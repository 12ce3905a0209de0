// Keeping the server and its runs on one core, where forks and hand-offs are fastest.
#ifndef RIFFLE_PROGRAM_RUNTIME_CORES_H
#define RIFFLE_PROGRAM_RUNTIME_CORES_H

void rf_cores_set_up(void);
void rf_cores_before_fork(void);
void rf_cores_after_fork(void);

#endif
