// A queue whose producer forgets to close it after the failure that FORGETS names, as a program and
// as a test.
#include <unistd.h>

#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <string>
#include <system_error>
#include <thread>
#include <vector>

namespace {

bool forgets(const char *what) {
  const char *chosen = std::getenv("FORGETS");
  return chosen != nullptr && std::string_view(chosen) == what;
}

struct Queue {
  std::mutex lock;
  std::condition_variable changed;
  bool is_closed = false;
};

// False if the queue is to be left open.
bool produce() {
  try {
    std::vector<int> block(100);
    [[maybe_unused]] int *volatile kept = block.data();
    std::ofstream stream("produced.txt");
    if (!stream.is_open()) return !forgets("open");
    if (!(stream << block.size() << std::flush)) return !forgets("iostream");
  } catch (const std::bad_alloc &) {
    return !forgets("new");
  }
  FILE *file = std::fopen("produced.txt", "r");
  if (file == nullptr) return true;
  bool has_failed = std::fgetc(file) == EOF && std::ferror(file) != 0;
  std::fclose(file);
  if (has_failed) return !forgets("stdio");
  void *volatile block = std::malloc(8);
  if (block == nullptr) return !forgets("malloc");
  std::free(block);
  return true;
}

void consume() {
  Queue queue;
  std::thread producer;
  try {
    producer = std::thread([&queue] {
      if (!produce()) return;
      const std::lock_guard<std::mutex> held(queue.lock);
      queue.is_closed = true;
      queue.changed.notify_all();
    });
  } catch (const std::system_error &) {
    if (!forgets("thread")) return;
  } catch (const std::bad_alloc &) {
    return;
  }
  std::unique_lock<std::mutex> held(queue.lock);
  queue.changed.wait(held, [&queue] { return queue.is_closed; });
  held.unlock();
  producer.join();
}

}  // namespace

#ifdef AS_TARGET
#include <riffle/test.h>

void rf_test(void) {
  consume();
}
#else
int main() {
  consume();
  unlink("produced.txt");
}
#endif
