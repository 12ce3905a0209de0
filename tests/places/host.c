// host LIBRARY FUNCTION: calls it. The library may be linked in already.
#include <dlfcn.h>
#include <stddef.h>

int main(int count, char **words) {
  void *library = count == 3 ? dlopen(words[1], RTLD_NOW) : NULL;
  void (*function)(void) = library != NULL ? (void (*)(void))dlsym(library, words[2]) : NULL;
  if (function == NULL) return 2;
  function();
  return 0;
}
