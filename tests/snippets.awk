# Makes a test of each code block that the manual marks `cpp test`.
BEGIN {
  print "#include \"distscan/distscan.hpp\"\n#include \"support/ranks.hpp\""
  print "#undef assert\n#define assert(...) EXPECT_TRUE((__VA_ARGS__))"
}
/^```$/ && inside { print "}"; inside = 0 }
inside && !/^#include/ { print }
/^```cpp test$/ {
  print "TEST(Manual, Snippet" ++count ") {"
  print "[[maybe_unused]] MPI_Comm comm = MPI_COMM_WORLD;"
  print "[[maybe_unused]] const int rank = support::rank(), size = support::size();"
  print "#line " FNR + 1 " \"" FILENAME "\""
  inside = 1
}
END { if (count == 0) exit 1 }
