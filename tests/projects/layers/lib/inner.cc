#if !defined(__clang_analyzer__) && (!FROM_DIRECTORY || !FROM_SOURCE || __cplusplus < 202002L)
#error "a setting was lost"
#endif

void add_one(int *count) {
  ++*count;
}
