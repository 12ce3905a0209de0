#if !FROM_DIRECTORY || !FROM_SOURCE || __cplusplus < 202002L
#warning "a setting was lost"
#endif

void add_one(int *count) {
  ++*count;
}
