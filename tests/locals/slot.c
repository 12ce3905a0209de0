// A library with one thread-local variable.
int *own_slot(void);

int *own_slot(void) {
  static _Thread_local int slot;
  return &slot;
}
