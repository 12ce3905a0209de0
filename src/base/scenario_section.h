// The build puts this before each file of a scenario, a checker or an adapter of riffle's own, so
// that a timeline can tell their frames from the subject's.
#pragma clang section text = "riffle_scenario"
