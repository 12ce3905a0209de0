// The build puts this before each file of the scheduler and the harness. Their code is linked into
// the subject, and its section is what tells their frames from the subject's.
#pragma clang section text = "riffle_runtime"
