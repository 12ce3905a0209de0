#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>

#include "races.h"

TEST_CASE("no thread") {
  REQUIRE(1 + 1 == 2);
}

TEST_CASE("sells one, [even] to \"two\"", "[sound]") {
  REQUIRE(tickets_sold(2, false) == 1);
}

TEST_CASE("-oversells, [at] times", "[racy]") {
  REQUIRE(tickets_sold(2, true) == 1);
}
