#include <map>
#include <random>

#include "text_fixture.hpp"

namespace distscan::tool {
namespace {

TEST_F(text, Lists) {
  expect_results({
      {"10\n20\n30", "", "10\n30\n60\n"},
      {"  10  20\t30 # three\n\n# end\n", "", "10\n30\n60\n"},
      {"10, 20, 30,\r\n", "", "10\n30\n60\n"},
      {"\xef\xbb\xbf# note\r10\r\r  \r+20\r30\r", "", "10\n30\n60\n"},
      {"1;2,5;;3", "", "1\n3,5\n\n6,5\n"},
      {"1\nNA\n2\n", "", "1\n\n3\n"},
      {"1\nnan\n2\n", "", "1\nnan\nnan\n"},
      {"1\nnan\n2\n", "--skip-nan", "1\n1\n3\n"},
      {"1 -99 2", "--missing -99.0", "1\n1\n3\n"},
      {"1e5 +3 1.0D+3 .5 -inf", "", "100000\n100003\n101003\n101003.5\n-inf\n"},
      {"3 1 4 1", "--exclusive", "0\n3\n4\n8\n"},
      {"3 1 4 1", "--offsets --init 10", "10\n13\n14\n18\n19\n"},
      {"3 1 4 1", "--offsets --reverse", "9\n6\n5\n1\n0\n"},
      {"1 2", "--init 0.5", "1.5\n3.5\n"},
      {"7", "", "7\n"},
      {"", "", ""},
      {"# nothing\n", "--offsets", "0\n"},
  });
}

TEST_F(text, TheWholeColumnDecidesItsType) {
  expect_results({
      {"9007199254740993\n1\n", "", "9007199254740993\n9007199254740994\n"},
      {"9223372036854775807\n1\n0.5\n", "",
       "9.223372036854776e+18\n9.223372036854776e+18\n9.223372036854776e+18\n"},
      {"100000000000000000000\n0.5\n", "", "1e+20\n1e+20\n"},
      {"18446744073709551615\n", "--dtype uint64", "18446744073709551615\n"},
      {"0.1 0.2", "--dtype float32", "0.1\n0.3\n"},
      {"-9223372036854775808\n", "", "-9223372036854775808\n"},
  });
  expect_errors({
      {"1\n9223372036854775808\n2\n", "", "in.csv:2: this integer does not fit int64"},
      {"1\n\n9223372036854775807\n2\n", "", "in.csv:3: the result does not fit int64"},
      {"0\n1\n9223372036854775807\n0\n", "--reverse", "in.csv:2: the result does not fit"},
      {"1\n128\n", "--dtype int8", "in.csv:2: this integer does not fit int8"},
      {"1\n2.5\n", "--dtype int32", "in.csv:2: \"2.5\" is not of type int32"},
      {"1\n1e999\n", "", "in.csv:2: \"1e999\" does not fit float64"},
  });
}

TEST_F(text, TablesKeepTheirDialect) {
  expect_results({
      {"k,v\na,1\nb,2", "", "k,v,v_cumsum\na,1,1\nb,2,3"},
      {"k\tv\r\na b\t1\r\n\t2\r\n", "--op max", "k\tv\tv_cummax\r\na b\t1\t1\r\n\t2\t2\r\n"},
      {"k;v\na;1\nb;2,5\nc;1,250\n", "", "k;v;v_cumsum\na;1;1\nb;2,5;3,5\nc;1,250;4,75\n"},
      {"k,v\na,\"1,5\"\nb,2\n", "", "k,v,v_cumsum\na,\"1,5\",\"1,5\"\nb,2,\"3,5\"\n"},
      {"\xef\xbb\xbf\"k\",\"v\"\n\"a,\n\"\"9\"\",9\n\",\"1\"\n5\" pipe,2\n", "",
       "\xef\xbb\xbf\"k\",\"v\",\"v_cumsum\"\n\"a,\n\"\"9\"\",9\n\",\"1\",1\n5\" pipe,2,3\n"},
      {"Sales, 2024\n\nk,x,v\n# a, b\na,y,1\n\n,,\nb,z,2\n", "",
       "Sales, 2024\n\nk,x,v,v_cumsum\n# a, b\na,y,1,1\n\n,,\nb,z,2,3\n"},
      {"Sales,\nk,v\na,1\n", "", "Sales,\nk,v,v_cumsum\na,1,1\n"},
      {" 1  10 # one\n 2  NA\n 3  20\n", "--column 2", " 1  10 10 # one\n 2  NA NA\n 3  20 30\n"},
      {"1,5 2,5\n3,5 4,5\n", "--column 1 --decimal ,", "1,5 2,5 1,5\n3,5 4,5 5,0\n"},
      {"# t v\n1 10\n2 20\n", "--column v", "# t v v_cumsum\n1 10 10\n2 20 30\n"},
      {"k, v\na, 1\nb, \nc, NA\nd, 2\n", "", "k, v,v_cumsum\na, 1,1\nb, ,\nc, NA,\nd, 2,3\n"},
      {"k,v\na,1,\nb,2,\n", "", "k,v,v_cumsum\na,1,1,\nb,2,3,\n"},
      {"a,\nb,1\nc,2\n", "", "a,,\nb,1,1\nc,2,3\n"},
      {"Net sales\n1\n2\n", "", "Net sales,Net sales_cumsum\n1,1\n2,3\n"},
      {"v\n1,5\n2\n", "--column v", "v;v_cumsum\n1,5;1,5\n2;3,5\n"},
      {"Title\n\"\"\nv\n1\n", "", "Title\n\"\"\nv,v_cumsum\n1,1\n"},
      {"Sales, net\n1\n", "", "Sales, net\tSales, net_cumsum\n1\t1\n"},
      {"#,k,v\n1,a,5\n", "--column v", "#,k,v,v_cumsum\n1,a,5,5\n"},
      {"k,\"v \"\na,\" 2 \"\n", "--column v", "k,\"v \",\"v_cumsum\"\na,\" 2 \",2\n"},
      {"k,v\n", "--column v", "k,v,v_cumsum\n"},
      {"k,=1+1\na,1\n", "--column =1+1", "k,=1+1,'=1+1_cumsum\na,1,1\n"},
      {"v,v_cumsum\n1,1\n", "--column v", "v,v_cumsum,v_cumsum_2\n1,1,1\n"},
  });
}

TEST_F(text, ChoosingColumns) {
  expect_results({
      {"k,2,1\na,10,20\n", "--column 1", "k,2,1,1_cumsum\na,10,20,20\n"},
      {"k,2019,2020\na,1,2\nb,3,4\n", "--column 2020",
       "k,2019,2020,2020_cumsum\na,1,2,2\nb,3,4,6\n"},
      {"k,v\na ,1\n\"a \",2\na,3\n", "--by k", "k,v,v_cumsum\na ,1,1\n\"a \",2,2\na,3,4\n"},
      {"a,2\nb,3\n", "--column 2", "a,2,2\nb,3,5\n"},
      {"K,Value \n1,2\n", "--column value", "K,Value ,Value_cumsum\n1,2,2\n"},
      {"Rows,1\n\nk,v\na,5\n", "--column v", "Rows,1\n\nk,v,v_cumsum\na,5,5\n"},
      {"k,v\n1,1\n01,2\n\"1\",3\n,4\nNA,5\n,6\n", "--by k",
       "k,v,v_cumsum\n1,1,1\n01,2,2\n\"1\",3,4\n,4,4\nNA,5,5\n,6,10\n"},
      {"\"a\"\"b\",1\na\"b,2\n", "--by 1", "\"a\"\"b\",1,1\na\"b,2,3\n"},
  });
  expect_errors({
      {"a,b,c\n1,x,2\n", "", "choose one with --column: \"a\" (1), \"c\" (3)"},
      {"a,b\n1,2\n", "--column z", "no column \"z\"; the columns are \"a\" (1), \"b\" (2)"},
      {"k,v\na,1\nb,2\n", "--column b", "no column \"b\""},
      {"a,b\n1,2\n", "--column 3", "no column \"3\""},
      {"a,a\n1,2\n", "--column a", "several columns match"},
      {"a,b\nx,2\n", "--offsets", "--exclusive"},
  });
}

TEST_F(text, WhatIsAmbiguousIsAskedAbout) {
  expect_errors({
      {"k;v\na;1\nb;1,234\n", "",
       "in.csv:3: the point or comma in this number could mark decimals or thousands"},
      {"k;v\na;1.234\n", "", "in.csv:2: the point or comma"},
      {"k\tv\na\t20\nb\t1.500\n", "", "in.csv:3: the point or comma"},
      {"v\n1.500\n20\n", "", "in.csv:2: the point or comma"},
      {"#f00,1\nb,2\nc,3\n", "", "in.csv:1: this line could be a comment or data"},
      {"k,v\na,\"1,5\"\nb,0.5\n", "", "in.csv:3: \"0.5\" needs a decimal point"},
      {"v\n1,5\n2,5\n", "", "--delimiter none"},
      {"k,2020\na,1\n", "", "in.csv:1: this row could be a header or data"},
      {",0\n0,5\n1,6\n", "--column 2", "--header"},
      {"1..5\n2\n", "", "--header"},
      {"1O\n2\n", "", "in.csv:1: \"1O\" is not a number"},
      {"k,v\n#f00,1\nb,2\n", "", "in.csv:2: this line could be a comment or data"},
      {"k,v\na,1\nb,2\nTotal,3\n\n", "", "in.csv:4: this looks like a row of totals"},
  });
  expect_results({
      {"k;v\na;1,234\n", "--decimal ,", "k;v;v_cumsum\na;1,234;1,234\n"},
      {"k;v\na;1.234\n", "--decimal .", "k;v;v_cumsum\na;1.234;1.234\n"},
      {"k\tv\na\t1.500\n", "", "k\tv\tv_cumsum\na\t1.500\t1.500\n"},
      {"1\n2\n3\n", "--total-row", "1\n3\n"},
      {"1,5\n2\n", "--decimal ,", "1,5\n3,5\n"},
      {"k,2020\na,1\n", "--header", "k,2020,2020_cumsum\na,1,1\n"},
      {"k,2020\na,1\n", "--no-header", "k,2020,2020\na,1,2021\n"},
      {"k,v\n#f00,1\nb,2\n", "--no-comments", "k,v,v_cumsum\n#f00,1,1\nb,2,3\n"},
      {"k,v\n#f00,1\nb,2\n", "--comments", "k,v,v_cumsum\n#f00,1\nb,2,2\n"},
      {"k,v\na,1\nTotal,1\n", "--total-row", "k,v,v_cumsum\na,1,1\nTotal,1\n"},
      {"k,v\na,1\nTotal,1\n", "--no-total-row", "k,v,v_cumsum\na,1,1\nTotal,1,2\n"},
  });
}

TEST_F(text, BadRowsAreNamedByLine) {
  expect_errors({
      {"k,v\r\n\"a\r\nb\",1\r\nc,12kg\r\nd,x\r\n", "--column v",
       "in.csv:4: \"12kg\" is not a number"},
      {"k,v\na,oops\nb,2\nc,3\n", "", "in.csv:2: \"oops\" is not a number"},
      {"k,v\na,1\nb,\"12,34.5\"\n", "", "in.csv:3: \"12,34.5\" is not a number"},
      {"1\n#DIV/0!\n2\n", "", "in.csv:2:"},
      {"1 2 x 4", "", "in.csv:1: \"x\" is not a number"},
      {"k,v\n", "", "in.csv:1: this row has no numbers, and no rows follow it"},
      {"hello\n", "", "\"hello\" is not a number"},
      {"k,v\na,1\nb\nc,3\n", "", "in.csv:3: this row has 1 cell, but the table has 2 columns"},
      {"k,v\na,1,5\nb,2,5\n", "--column 2", "in.csv:2: this row has 3 cells"},
      {"1,2\n3,4,5\n6,7,8\n", "--column 1", "in.csv:1: this row has 2 cells"},
      {"k,v\na,1\n\"b,2\nc,3\n", "", "in.csv:3: a quote in this row is not closed"},
      {"k,v\na,1\n\"b,2\n\"c\",3\n", "", "in.csv:3: a quote in this row is not closed"},
      {std::string("\xff\xfe"
                   "1\0",
                   4),
       "", "UTF-16"},
  });
}

TEST_F(text, ArraysGetOnlyTheResults) {
  EXPECT_EQ(scan("k,v\na,1\nb,2\n", "--offsets", "csv", "npy"),
            npy("<i8", "3,", bytes_of<std::int64_t>({0, 1, 3})));
  EXPECT_EQ(scan("k,v\na,\nb,1\nc,NA\nd,\ne,2\nf,3\n", "", "csv", "bin"),
            bytes_of<double>({NAN, 1, NAN, NAN, 3, 6}));
  EXPECT_THAT(scan("1\nNA\n", "--out-dtype int64", "csv", "npy"),
              HasSubstr("cannot show the empty"));
  EXPECT_THAT(scan("9007199254740993\nNA\n", "", "csv", "npy"), HasSubstr("would round"));
}

TEST_F(text, RandomTablesWithRowsInsideQuotes) {
  std::mt19937 random(ranks.size());
  const std::array notes{
      "", "plain", "\"a\nk1,x,5\nb\"", "\"\"\"\n\"\"\"", "\"\n# no comment\n\"", "5\" pipe"};
  for (const bool reverse : {false, true}) {
    std::vector<std::string> rows(3000), results(rows.size());
    std::map<std::string, std::int64_t> sums;
    for (std::size_t step = 0; step < rows.size(); ++step) {
      const std::size_t row = reverse ? rows.size() - 1 - step : step;
      const std::string key =
          fmt::format("{}{}", random() % 2 == 0 ? "k" : "a longer key ", random() % 600);
      const int value = static_cast<int>(random()) >> random() % 32;
      const bool gap = random() % 10 == 0;
      rows[row] = fmt::format("{},{},{}", key, notes[random() % notes.size()],
                              gap ? "" : std::to_string(value));
      if (!gap) results[row] = std::to_string(sums[key] += value);
    }
    std::string input = "key,note,v\n", expected = "key,note,v,v_cumsum\n";
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const char* after = std::array{"\n", "\r\n", "\n\n", "\n# it's a \" mark\n"}[random() % 4];
      input += rows[row] + after;
      expected += rows[row] + ',' + results[row] + after;
    }
    EXPECT_TRUE(scan(input, fmt::format("--by key --column v --block-size 500 {}",
                                        reverse ? "--reverse" : "")) == expected);
  }
}

TEST_F(text, LongRows) {
  const std::string wide(100'000, 'x');
  EXPECT_TRUE(scan("k,v\n" + wide + ",1\nb,2\n", "--block-size 10000") ==
              "k,v,v_cumsum\n" + wide + ",1,1\nb,2,3\n");
  if (ranks.size() > 2) return;  // the rest is slow on few cores
  EXPECT_THAT(scan("k,v\na,1\n" + std::string(17 << 20, 'x') + ",2\n"),
              HasSubstr("in.csv:3: this row is over the limit of 16 MiB"));
  std::string row, expected;
  for (int count = 1; count <= 1'200'000; ++count) {
    row += "000000000000001 ";
    expected += std::to_string(count) + '\n';
  }
  EXPECT_TRUE(scan(row) == expected);
  EXPECT_THAT(scan(row + "\n1 2\n"), HasSubstr("in.csv:2: the row above is over"));
}

}  // namespace
}  // namespace distscan::tool
