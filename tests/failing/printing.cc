// Leaves its output for the C++ library to flush at exit. With an argument, an exit handler of its
// own flushes it first, and ignores the result.
#include <cstdlib>
#include <iostream>

int main(int count, char ** /*words*/) {
  if (count > 1) std::atexit([] { std::cout.flush(); });
  std::cout << "text\n";
}
