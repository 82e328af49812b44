// Shows that the harness reports a failure that only the last rank has.
#include "support/ranks.hpp"

TEST(Harness, FailsOnTheLastRank) { EXPECT_FALSE(support::is_last()); }
