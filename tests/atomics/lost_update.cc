// One lost update behind each library's lock, none of which makes a call while it is free.
// -DFIXED holds the lock from the read to the write.
#include <cassert>
#include <thread>

#if defined(ABSEIL)
#include <absl/synchronization/mutex.h>
static absl::Mutex mutex;
static void lock() {
  mutex.Lock();
}
static void unlock() {
  mutex.Unlock();
}
#elif defined(GLIB)
#include <glib.h>
static GMutex mutex;
static void lock() {
  g_mutex_lock(&mutex);
}
static void unlock() {
  g_mutex_unlock(&mutex);
}
#elif defined(TBB)
#include <oneapi/tbb/mutex.h>
static tbb::mutex mutex;
static void lock() {
  mutex.lock();
}
static void unlock() {
  mutex.unlock();
}
#elif defined(_OPENMP)
#include <omp.h>
static omp_lock_t mutex;
static void lock() {
  omp_set_lock(&mutex);
}
static void unlock() {
  omp_unset_lock(&mutex);
}
#else
#include <atomic>
static std::atomic_flag mutex;
static void lock() {
  while (mutex.test_and_set(std::memory_order_acquire)) std::this_thread::yield();
}
static void unlock() {
  mutex.clear(std::memory_order_release);
}
#endif

static int total;

static void add_one() {
  lock();
  const int seen = total;
#ifndef FIXED
  unlock();
  lock();
#endif
  total = seen + 1;
  unlock();
}

int main() {
#ifdef _OPENMP
  omp_init_lock(&mutex);
#pragma omp parallel num_threads(2)
  add_one();
#else
  std::thread other(add_one);
  add_one();
  other.join();
#endif
  assert(total == 2);
}
