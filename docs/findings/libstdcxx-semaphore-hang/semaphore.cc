// Three threads take turns through a semaphore, so the program must end.
#include <semaphore>
#include <thread>

int main() {
  std::counting_semaphore<> turn(1);
  auto work = [&] {
    for (int i = 0; i < 2; i++) {
      turn.acquire();
      turn.release();
    }
  };
  const std::jthread first(work), second(work), third(work);
}
