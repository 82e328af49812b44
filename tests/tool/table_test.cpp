// Which reading of a table is taken, and when the tool asks.
#include <random>

#include "text_fixture.hpp"

namespace distscan::tool {
namespace {

TEST_F(text, NoColumnIsChosenIfAnotherLooksLikeNumbers) {
  for (const std::string amount :
       {"$5.00", "5%", "12 kg", "CHF 5", "5 USD", "(5)", "\"1,250.50\"", "true"}) {
    expect_errors({{"year,amount\n2019," + amount + "\n", "", "choose one with --column"}});
  }
  expect_sums({{"day,time,week,street,v\n2020-01-01,12:30,2020-W11,5 Main Street,7\n", "", "7"}});
}

TEST_F(text, ReadingsThatDisagreeAreAskedAbout) {
  expect_errors({
      {"x;1,5\ny;2,5\n", "", "pass --delimiter ',' or --delimiter ';'"},
      {"Sales, north\nx;1,5\ny;2,5\n", "", "--delimiter"},
      {"Sales report\nItem 1,5\nItem 2,6\n", "", "--delimiter"},
      {"Tag;Betrag\n1.1.20;1,50\n2.1.20;x;2,50\n3.1.20;3,50\n", "",
       "in.csv:3: this row has 3 cells"},
      {"Tag;Text\nx;a 1,5\ny;b 2,5\n", "--column 2", "in.csv:2:"},
      {"x,y\n1,2\n3\n4,5\n", "--column 1", "in.csv:3: this row has 1 cell"},
      {"Sales, 2024\nkey amount\na 1,37\nb 2,48\n", "", "--delimiter"},
      {"Sales, 24\n\nk,v\na,1\n", "--delimiter ,", "if this row is the header, pass --column"},
      {"Sales by month\n1 393.37€\n2 317.32€\n", "", "--delimiter"},
      {"New York 5\nBoston 2\nMiami 3\n", "", "in.csv:1: this row could be a title"},
      {"item,amount\nflour,1\n# 10 envelopes,5\nsalt,7\n", "",
       "in.csv:3: this line could be a comment or data"},
      {"t,rain\ns,mm\n1,2\n", "--column rain", "in.csv:2: \"mm\" is not a number"},
      {"t,rain\ns,mm\n1,2\n", "--column rain", "--units-row"},
      {"\"x\" \"y\"\n\"1\" 5 6\n", "--column y", "--row-names"},
  });
  expect_results({
      {"x;1,5\ny;2,5\n", "--decimal ,", "x;1,5;1,5\ny;2,5;4,0\n"},
      {"k,v\na; b,1\nc,2\nd;3,4\n", "", "k,v,v_cumsum\na; b,1,1\nc,2,3\nd;3,4,7\n"},
      {"k,v\nx&nbsp;,1\nc,2\nd,4\n", "", "k,v,v_cumsum\nx&nbsp;,1,1\nc,2,3\nd,4,7\n"},
      {"Item 1\t5\nItem 2\t6\n", "", "Item 1\t5\t5\nItem 2\t6\t11\n"},
      {"v\n1,250.50\n980.00\n", "", "v;v_cumsum\n1,250.50;1250.50\n980.00;2230.50\n"},
      {"t,rain\ns,mm\n1,2\n", "--column rain --units-row", "t,rain,rain_cumsum\ns,mm\n1,2,2\n"},
      {",rain\ns,mm\n1,2\n3,4\n", "--column 2 --units-row",
       ",rain,rain_cumsum\ns,mm\n1,2,2\n3,4,6\n"},
      {"x y\n1 5 6\n2 7 8\n", "--column y --row-names", "x y y_cumsum\n1 5 6 6\n2 7 8 14\n"},
      {"x\n1,5\n2,7\n", "--row-names", "x,x_cumsum\n1,5,5\n2,7,12\n"},
  });
}

TEST_F(text, RowsThatOnlyLookLikeData) {
  expect_errors({
      {"sex,False,True\nf,81,233\nm,468,109\n", "--column 3", "--header or --no-header"},
      {"k,v\nRent,500\nDim Sum,30\nTotal,\n", "--total-row", "in.csv:3: this looks like a row"},
      {"country,2019 €\nFR,600\nDE,700\n", "", "--header or --no-header"},
      {"k,a,b\n(1),(2),(3)\nx,600,1\ny,700,2\n", "--column a", "in.csv:2: this row could number"},
      {"k,a,b\n1,2,3\nx,600,1\ny,700,2\n", "--column a", "in.csv:2: this row could number"},
      {"k,v\na,1\nb,2\n,3\nSource: survey,\n", "", "in.csv:4: this looks like a row of totals"},
  });
  expect_sums({
      {"sex,True\nf,233\nm,109\n", "--header", "233 342"},
      {"k,a\n(1),(2)\nx,600\ny,700\n", "--column a --units-row", "600 1300"},
      {"k,a\n(1),(2)\nx,600\n", "--column a --no-units-row", "-2 598"},
      {"k,a,b\n1,2,3\n4,5,6\n", "--column a", "2 7"},
      {"k,v\na,1\nb,2\n,3\nSource: survey,\n", "--total-row", "1 3"},
      {"k,v\nRent,500\nDim Sum,30\nTotal,\n", "--total-row --no-subtotals", "500 530"},
      {"k;v\na;-9.999\nb;1,10\n", "--missing -9.999", "0 1.1"},
  });
}

TEST_F(text, ALooseSignIsFoundFarFromTheTop) {
  std::string rows = "name unit amount\n";
  for (int row = 0; row < 3000; ++row) rows += "rent flat 500\n";
  expect_errors({{rows + "refund - 20\n", "", "in.csv:3002: \"-\" could be part of the number"}});
}

TEST_F(text, DataThatLooksLikeSomethingElse) {
  expect_errors({
      {"Net amount\n-$ 12.50\n$ 2.00\n", "", "--delimiter"},
      {"name amount\nrent - 500.00\npay + 900.00\n", "", "could be part of the number"},
      {"k,v\na,1\nb,2\nk,v,note\nc,10,x\nd,20,y\ne,30,z\n", "",
       "in.csv:4: this row starts a second"},
      {"v,k\n10,a\n########,b\n", "", "--comments or --no-comments"},
      {"k,v\n#1001,10.00\n", "", "--no-comments"},
      {"Betrag\n1.250,50\n2.000,00\n", "", "depend on the delimiter"},
      {"k,v\na,0.5\n", "--init 1,000", "--init"},
  });
  for (const std::string cell : {"#NV", "#WERT!", "#N/D", "#SPILL!", "#¡VALOR!", "#ЗНАЧ!"})
    expect_errors({{fmt::format("v,k\n10,a\n{},b\n", cell), "", "in.csv:3: \"" + cell}});
  for (const std::string cell : {"Rs.5.00", "Rs. 500", "kr 500", "Rp500", "R 5", "USD5.00"})
    expect_errors(
        {{fmt::format("acct,amount\n1001,{0}\n1002,{0}\n", cell), "", "several columns"}});
  expect_sums({
      {"Month,Units sold\nJan 2024,10\nFeb 2024,20\n", "", "10 30"},
      {"day,v\n1-Jan,1\n2nd,2\n10 AM,3\n", "", "1 3 6"},
      {"2024-01-01 10:00:00,123 INFO 15\n2024-01-01 10:00:01,456 INFO 25\n", "--column 4", "15 40"},
      {"get - 5\nput - 6\n", "--delimiter space", "5 11"},
  });
}

TEST_F(text, RowsOfTotals) {
  for (const std::string label : {"Summe", "Subtotal", "TOTAL:", "North Total", "Total général",
                                  "Итого", "\" Sub-total \""}) {
    expect_errors(
        {{"k;v\na;1\nb;2\n" + label + ";3\n", "", "in.csv:4: this looks like a row of totals"},
         {"k;v\na;1\n" + label + ";1\nb;2\n", "", "in.csv:3: this looks like a row of totals"}});
  }
  expect_errors({{"k,v\na,1\nb,2\n,3\n", "", "--total-row"},
                 {"k,v\na,1\nSubtotal,1\nb,2\nTotal,3\n", "--total-row", "in.csv:3:"}});
  expect_sums({
      {"k,v\na,1\nSubtotal,1\nb,2\nTotal,3\n", "--subtotals", "1 3"},
      {"k,v\na,1\nTotal Recall,1\nb,2\n", "--no-subtotals", "1 2 4"},
      {"k,v\nTotally,1\nSumatra,2\nCapital,3\n", "", "1 3 6"},
      {"sex,v\nTotal,3\nf,1\nTotal,4\n", "--by sex", "3 1 7"},
  });
}

TEST_F(text, SeveralColumnsAndKeys) {
  const std::string table = "a;b;x;y\n1;23;1;0,10\n12;3;;0,20\n1;23;2;\n12;3;4;0,30\n";
  expect_results({
      {table, "--column y --column x --by a --by b",
       "a;b;x;y;y_cumsum;x_cumsum\n1;23;1;0,10;0,10;1\n12;3;;0,20;0,20;\n1;23;2;;;3\n12;3;4;0,30;0,"
       "50;4\n"},
      {"a,b,v\n\"x,\",y,1\nx,\",y\",2\n,x,3\nx,,4\n\"x,\",y,5\n", "--by a --by b",
       "a,b,v,v_cumsum\n\"x,\",y,1,1\nx,\",y\",2,2\n,x,3,3\nx,,4,4\n\"x,\",y,5,6\n"},
      {"v,v\n1,2\n", "--column 1 --column 2 --header", "v,v,v_cumsum,v_cumsum_2\n1,2,1,2\n"},
  });
  EXPECT_EQ(scan(table, "--column x --column y --offsets", "csv", "npy"),
            npy("<f8", "5, 2", bytes_of<double>({0, 0, 1, 0.1, NAN, 0.3, 3, NAN, 7, 0.6})));
  expect_errors({{table, "--column x --column 3", "twice"}});
}

struct dialect {
  char delimiter, mark;
  std::string thousands, before, after, minus;
};

/// `cents` as a person with these habits writes it.
std::string write_amount(std::int64_t cents, const dialect& habits, bool has_cents) {
  std::string digits = std::to_string(std::abs(cents) / 100);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, habits.thousands);
  if (has_cents) digits += fmt::format("{}{:02}", habits.mark, std::abs(cents) % 100);
  digits = habits.before + digits + habits.after;
  if (cents < 0) digits = habits.minus == "(" ? '(' + digits + ')' : habits.minus + digits;
  return digits.find(habits.delimiter) == std::string::npos ? digits : '"' + digits + '"';
}

TEST_F(text, AKnownColumnInAnyDialectIsRightOrRefused) {
  std::mt19937_64 random(ranks.size());
  const auto any_of = [&](std::initializer_list<const char*> options) {
    return std::string(options.begin()[random() % options.size()]);
  };
  const int trials = std::getenv("DISTSCAN_STRESS") != nullptr ? 30000
                     : ranks.size() == 1                       ? 2000
                                                               : 60;
  int read = 0;
  for (int trial = 0; trial < trials; ++trial) {
    dialect habits{any_of({",", ";", "\t", "|", " "})[0], any_of({".", ","})[0], "", "", "",
                   any_of({"-", "\u2212", "("})};
    habits.thousands = any_of({"", "", habits.mark == '.' ? "," : ".", " ", "\u00a0", "'"});
    if (random() % 3 == 0)
      (random() % 2 == 0 ? habits.before : habits.after) = random() % 2 == 0 ? "€" : "$";
    const bool has_cents = random() % 3 != 0, has_header = random() % 4 != 0,
               is_named = has_header && random() % 2 == 0;
    // Programs write 1.250 for one and a quarter, and the manual says that it is read so.
    if (!has_cents && habits.thousands == "." && habits.delimiter != ';') continue;
    const std::string line_end = any_of({"\n", "\r\n"});
    const std::string label =
        any_of({"a{}", "{:02}.01.2020", "2020-01-{:02}", "Item {}", "{}", "Smith, J{}"});
    const bool is_first = random() % 4 == 0;
    const auto row = [&](std::string other, const std::string& amount) {
      if (other.find(habits.delimiter) != std::string::npos) other = fmt::format("\"{}\"", other);
      return fmt::format("{}{}{}{}", is_first ? amount : other, habits.delimiter,
                         is_first ? other : amount, line_end);
    };
    std::string table = any_of({"", "", "Ledger\n", "Sales, 2024\n\n", "Sales by month\n"});
    if (has_header) table += row(any_of({"key", "due date"}), "amount");
    // Under a title, `1,50€` has the very bytes of one amount under a name.
    if (!has_header && label == "{}" && habits.delimiter == ',' && habits.before != habits.after)
      continue;
    std::vector<double> expected;
    const std::int64_t largest = std::array{1000, 100'000, 1'000'000'000}[random() % 3];
    for (std::int64_t index = 1, sum = 0, rows = 2 + random() % 6; index <= rows; ++index) {
      std::int64_t cents = static_cast<std::int64_t>(random() % largest) - largest / 4;
      if (!has_cents) cents -= cents % 100;
      table += row(fmt::format(fmt::runtime(label), index), write_amount(cents, habits, has_cents));
      expected.push_back(static_cast<double>(sum += cents) / 100);
    }
    const std::string options = is_named            ? "--column amount"
                                : random() % 2 == 0 ? ""
                                : is_first          ? "--column 1"
                                                    : "--column 2";
    const auto sums = sums_of(table, options);
    read += sums ? 1 : 0;
    if (sums) {
      EXPECT_EQ(*sums, expected) << table << options;
    }
    EXPECT_TRUE(sums || !is_named || !has_cents) << table << scan(table, options);
  }
  EXPECT_GT(read, trials / 2);
}

}  // namespace
}  // namespace distscan::tool
