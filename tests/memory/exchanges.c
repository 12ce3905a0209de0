/* The compiler's exchanges, as code in any dialect of C or C++ may call them. It exits 0 if each
 * does its work, and takes each argument once. */
#include <stddef.h>

struct pair {
  short first, second;
} __attribute__((aligned(4)));

static int calls;

static int counted(int value) {
  calls++;
  return value;
}

static int exchange_words(void) {
  volatile long words[2] = {0, 0};
  long expected = 0;
  int done = __atomic_compare_exchange_n(&words[counted(1)], &expected, counted(5), counted(0) != 0,
                                         __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  int again =
      __atomic_compare_exchange_n(&words[1], &expected, 6, 1, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  return done && !again && words[1] == 5 && expected == 5 && calls == 3;
}

static int exchange_pointers(void) {
  int place = 0;
  int *pointer = &place;
  int *expected = &place;
  const int *constant = NULL;
  const int *wanted = NULL;
  int was = 0;
  return __atomic_compare_exchange_n(&pointer, &expected, NULL, 0, 5, 5) && pointer == NULL &&
         __atomic_compare_exchange_n(&constant, &wanted, &place, 0, 0, 0) && constant == &place &&
         __atomic_compare_exchange_n(
             &calls, &calls, __atomic_compare_exchange_n(&place, &was, 1, 0, 5, 5), 0, 5, 5) &&
         calls == 1;
}

static int exchange_structs(void) {
  struct pair place = {1, 2};
  struct pair expected = {1, 2};
  struct pair desired = {3, 4};
  return __atomic_compare_exchange(&place, &expected, &desired, 0, 5, 5) && place.second == 4;
}

int main(void) {
  return !(exchange_words() && exchange_pointers() && exchange_structs());
}
