// The build puts this before each file of the scheduler and the harness. Their code is linked into
// the subject, and its section is what tells their frames from the subject's.
#ifdef __clang__
#pragma clang section text = "riffle_runtime"
#else
// gcc builds only the preloaded runtime, which is told by its file's name. The section must exist.
__attribute__((used, section("riffle_runtime"))) static void rf_keep_runtime_section(void) {}
#endif
