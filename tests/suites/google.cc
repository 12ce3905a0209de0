#include <fcntl.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <future>
#include <mutex>
#include <thread>

#include "races.h"

TEST(Plain, NoThread) {
  EXPECT_EQ(1 + 1, 2);
}

TEST(Plain, DISABLED_NotYet) {
  FAIL();
}

TEST(Plain, SkipsLate) {
  tickets_sold(2, false);
  GTEST_SKIP();
}

TEST(Sound, OneBuyer) {
  EXPECT_EQ(tickets_sold(1, false), 1);
}

TEST(Sound, EightBuyers) {
  EXPECT_EQ(tickets_sold(8, false), 1);
}

TEST(SoundDeathTest, Forked) {
  tickets_sold(1, false);
  ASSERT_DEATH(std::thread([] { abort(); }).join(), "");
}

TEST(SoundDeathTest, Executed) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  tickets_sold(1, false);
  ASSERT_EXIT(_exit(3), testing::ExitedWithCode(3), "");
}

TEST(Racy, Oversells) {
  EXPECT_EQ(tickets_sold(2, true), 1) << "<sold> & gone";
}

TEST(Skipping, MostSchedules) {
  int sold = tickets_sold(2, true);
  if (sold == 1) GTEST_SKIP();
  EXPECT_EQ(sold, 1);
}

TEST(Busy, NeverEndsItsRun) {
  for (volatile bool is_endless = true; is_endless;) getppid();
}

TEST(Racy, ReturnsPastItsThread) {
  std::thread bystander([] {});
  ASSERT_EQ(tickets_sold(2, true), 1);
  bystander.join();
}

TEST(Racy, Deadlocks) {
  std::mutex first, second;
  std::thread other([&] {
    std::lock_guard outer(second);
    std::lock_guard inner(first);
  });
  {
    std::lock_guard outer(first);
    std::lock_guard inner(second);
  }
  other.join();
}

// The counter keeps the thread's state from recurring, and it makes no call.
static int sold_beside_busy_loop(bool is_racy) {
  std::atomic<bool> stop{false};
  std::atomic<long> laps{0};
  std::thread busy([&] {
    while (!stop.load())
      laps.store(laps.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  });
  while (laps.load() < 10) usleep(1000);
  int sold = tickets_sold(2, is_racy);
  stop.store(true);
  busy.join();
  return sold;
}

TEST(Busy, Sound) {
  EXPECT_EQ(sold_beside_busy_loop(false), 1);
}

TEST(Busy, Racy) {
  EXPECT_EQ(sold_beside_busy_loop(true), 1);
}

TEST(Busy, WorksForAnHour) {
  std::mutex lock;
  bool stop = false;
  std::thread worker([&] {
    for (bool is_over = false; !is_over;) {
      EXPECT_EQ(write(STDOUT_FILENO, "", 0), 0);
      std::lock_guard held(lock);
      is_over = stop;
    }
  });
  sleep(3600);
  lock.lock();
  stop = true;
  lock.unlock();
  worker.join();
}

// It is no busy loop, so time must not pass as if it were waiting.
TEST(Busy, ComputesWithinItsDeadline) {
  auto sum = std::async(std::launch::async, [] {
    uint64_t state = 1;
    for (int i = 0; i < 500000000; i++) state = state * 3 + 1;
    return state;
  });
  EXPECT_EQ(sum.wait_for(std::chrono::seconds(30)), std::future_status::ready);
}

class Buyers : public testing::TestWithParam<int> {};
TEST_P(Buyers, GetOneTicket) {
  EXPECT_EQ(tickets_sold(GetParam(), true), 1);
}
INSTANTIATE_TEST_SUITE_P(AnInstanceWhoseNameIsLongerThanTheTargetLineOfACase, Buyers,
                         testing::Values(1, 2));

TEST(Broken, Always) {
  EXPECT_EQ(tickets_sold(2, false), 5);
}

TEST(Broken, OnlyUnderRiffle) {
  tickets_sold(2, false);
  EXPECT_LT(fcntl(198, F_GETFD), 0);
}

TEST(Broken, Unmodelled) {
  tickets_sold(2, false);
  execlp("true", "true", nullptr);
}

TEST(Faults, TrustsOpen) {
  FILE *file = fopen("tickets", "w+");
  EXPECT_EQ(fgetc(file), EOF);
  EXPECT_EQ(fclose(file), 0);
}

TEST(Faults, ChecksOpen) {
  FILE *file = fopen("tickets", "w+");
  ASSERT_NE(file, nullptr);
  EXPECT_EQ(fclose(file), 0);
}
