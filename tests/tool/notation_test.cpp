// Numbers as people write them, and exact decimals.
#include "text_fixture.hpp"

namespace distscan::tool {
namespace {

TEST_F(text, ThousandsWhereTheColumnLeavesNoDoubt) {
  expect_sums({
      {"Tag;Betrag\n01.01.2020;1.250,50\n02.01.2020;-20,25\n", "", "1250.50 1230.25"},
      {"date;montant\n01/01/2020;1 250,50\n02/01/2020;2\u202f020,25\n", "", "1250.50 3270.75"},
      {"day\tamount\nd1\t1,250.50\nd2\t2,020.25\n", "", "1250.50 3270.75"},
      {"k,v\na,\"1,250\"\nb,\"1,000,000\"\n", "", "1250 1001250"},
      {"k,v\na,0.5\nb,\"1,234\"\n", "", "0.5 1234.5"},
      {"k;v\na;1.250\nb;3\nc;0,5\n", "", "1250 1253 1253.5"},
      {"k;v\na;1'250.50\nb;12,34,567.00\nc;1\xa0"
       "000.00\n",
       "", "1250.50 1235817.50 1236817.50"},
      {"k,v\na,\"1,250\"\n", "--decimal .", "1250"},
      {"k;v\na;1.250\n", "--decimal , --dtype int16", "1250"},
      {"1 250\n300\n", "--delimiter none", "1250 1550"},
  });
  expect_errors({
      {"k,v\na,\"1,250\"\nb,300\n", "", "in.csv:2: the point or comma"},
      {"k,u,v\na,\"0,5\",1.250\n", "--column v", "in.csv:2: the point or comma"},
      {"k,v\na,1.250 €\n", "", "in.csv:2: the point or comma"},
      {"100 200\n300 400\n500\n", "", "--delimiter none"},
      {"k;v\na;1,5\nb;1.2345\n", "", "in.csv:3: \"1.2345\" needs a decimal point"},
      {"k;v\na;1,5\n", "--decimal .", "--decimal says otherwise"},
  });
  for (const std::string bad : {"1,23,4.5", "01,234.5", "1234,567.5", "1 234'567", "1,234.5e3",
                                "12.-", "(2", "-(2)", "--2", "$2$", "2 3", "1e", "."}) {
    expect_errors(
        {{"k;v\na;1.5\nb;" + bad + "\n", "", "in.csv:3: \"" + bad + "\" is not a number"}});
  }
}

TEST_F(text, SignsCurrenciesAndTruthValues) {
  expect_sums({
      {"k,v\na,\"1,250.50\"\nb,-$2.00\nc,(2.00)\nd,($0.25)\ne,$-0.25\nf,$ (1.00)\n", "",
       "1250.50 1248.50 1246.50 1246.25 1246.00 1245.00"},
      {"k;v\na;12,50 €\nb;\u22122\u00a0€\nc;1\n", "", "12.5 10.5 11.5"},
      {"k;v\na;12,50 \x80\n", "", "12.50"},
      {"k;v\na;R$ 1.250,00\n", "", "1250.00"},
      {"v\n12,50 €\n3,00 €\n", "", "12.50 15.50"},
      {"$1,250.50\n", "", "1250.50"},
      {"true\nFALSE\nTrue\n", "", "1 1 2"},
      {"year,amount\n2019,$5.00\n2020,$6.00\n", "--column amount", "5.00 11.00"},
  });
  expect_errors({{"k,v\na,$1\nb,2\nc,£3\n", "", "in.csv:4: \"£3\" is in another currency"},
                 {"k,v\na,US$1\nb,HK$2\n", "", "in.csv:3: \"HK$2\" is in another currency"}});
}

TEST_F(text, DecimalsAreExact) {
  expect_results({
      {"0.10\n0.20\n-0.30\n", "", "0.10\n0.30\n0.00\n"},
      {"9007199254740993\n1.0\n", "", "9007199254740993\n9007199254740994\n"},
      {"0.1\n0.25\n-1\n", "--reverse --offsets", "-0.65\n-0.75\n-1\n0\n"},
      {"0.10\n0.20\n", "--init 0.005", "0.105\n0.305\n"},
      {"0.10\n0.20\n", "--init 1e3", "1000.10\n1000.30\n"},
      {"0.1\n0.2\n", "--init 1e-30", "0.1\n0.30000000000000004\n"},
      {"0.10\n0.20\n", "--op max --exclusive", "-inf\n0.10\n"},
      {"0.10\n-0.20\n", "--op min --init inf", "0.1\n-0.2\n"},
      {"12.500000000000000000\n0.100000000000000000\n", "",
       "12.500000000000000000\n12.600000000000000000\n"},
      {"0.0000000000000000000001\n0.0000000000000000000002\n", "",
       "0.0000000000000000000001\n0.0000000000000000000003\n"},
      {"0.10\n-9999\n1e20\nnan\n0.20\n", "--missing -9999 --missing 1e20 --skip-nan",
       "0.10\n0.10\n0.10\n0.10\n0.30\n"},
      // These are floats.
      {"0.1\n0.2\n", "--fast", "0.1\n0.30000000000000004\n"},
      {"0.1\n0.2\n", "--dtype float64", "0.1\n0.30000000000000004\n"},
      {"0.1\n0.2\n", "--out-dtype float64", "0.1\n0.30000000000000004\n"},
      {"0.1\n2e-1\n", "", "0.1\n0.30000000000000004\n"},
      {"0.50\n0.50\n", "--op prod", "0.5\n0.25\n"},
      {"900000000000000000.5\n900000000000000000.5\n", "", "9e+17\n1.8e+18\n"},
      {"900000000000000000.5\n900000000000000000.5\n", "--exclusive", "0\n9e+17\n"},
  });
  EXPECT_EQ(scan("0.1\n0.2\nNA\n9007199254740992.8\n", "", "csv", "bin"),
            bytes_of<double>({0.1, 0.3, NAN, 9007199254740993.1}));
  EXPECT_THAT(scan("0.5\n", "--op or"), HasSubstr("need integers"));
}

TEST_F(text, MissingValuesAndGaps) {
  expect_results({
      {"k,v\na,T\nb,1.5\nc,M\nd,-9\ne,2\n", "--missing T --missing M --missing -9",
       "k,v,v_cumsum\na,T,\nb,1.5,1.5\nc,M,\nd,-9,1.5\ne,2,3.5\n"},
      {"k;v\na;-9,9\nb;1,5\n", "--missing -9,9", "k;v;v_cumsum\na;-9,9;0,0\nb;1,5;1,5\n"},
      {"NA\n2\nNA\n3\n", "--carry-over-gaps --op prod", "1\n2\n2\n6\n"},
  });
  EXPECT_EQ(scan("1\nNA\n2\n", "--carry-over-gaps", "csv", "bin"),
            bytes_of<std::int64_t>({1, 1, 3}));
}

}  // namespace
}  // namespace distscan::tool
