// Rows that hold totals of other rows, and so would be counted twice.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "tables/table_reading.hpp"

namespace distscan::tool {

/// Their labels in the commonest languages, in lower case, as far as ASCII goes.
inline constexpr auto total_labels = std::to_array<std::string_view>(
    {"total",    "totals",         "subtotal",    "subtotals",  "sum",
     "totale",   "totali",         "subtotale",   "totales",    "totaux",
     "totais",   "totaal",         "subtotaal",   "eindtotaal", "totalt",
     "summe",    "zwischensumme",  "gesamtsumme", "gesamt",     "insgesamt",
     "ergebnis", "gesamtergebnis", "somme",       "suma",       "soma",
     "summa",    "delsumma",       "razem",       "celkem",     "toplam",
     "yhteensä", "összesen",       "Összesen",    "итого",      "Итого",
     "ИТОГО",    "всего",          "Всего",       "合計",       "合计",
     "小計",     "小计",           "総計",        "总计",       "합계",
     "소계"});

/// Whether `text` is such a label, or starts or ends with one as a word of its own.
bool is_total_label(std::string_view text);

/// The same, but it rules out nearly all other text in a few instructions.
inline bool marks_total(std::string_view text) {
  constexpr auto hash = [](std::string_view three) {
    return ((three[0] | 0x20) * 961U + (three[1] | 0x20) * 31U + (three[2] | 0x20)) % 4096;
  };
  static constexpr auto is_an_end = [hash] {
    std::array<bool, 4096> table{};
    for (const std::string_view label : total_labels) {
      table[hash(label)] = table[hash(label.substr(label.size() - 3))] = true;
    }
    return table;
  }();
  if (text.size() < 3) return false;
  const std::string_view last(text.end() - 3, text.end());
  return (is_an_end[hash(text)] || is_an_end[hash(last)] || text[0] == ' ' || last[2] == ':') &&
         is_total_label(text);
}

/// Takes the last row out of `layout` under --total-row, and otherwise fails if it looks like
/// totals. The parser looks for labels in the other rows.
void settle_last_row(const file& source, const table_reading& reading, table_layout& layout);

}  // namespace distscan::tool
