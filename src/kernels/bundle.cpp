#include "kernels/bundle.hpp"

namespace distscan::kernels {

exact_sum bundle::get(std::size_t lane) const {
  if (!singles.empty()) return singles[lane];
  exact_sum sum;
  sum.add(high[lane]);
  sum.add(low[lane]);
  for (const level& parts : deep) sum.add(parts[lane]);
  return sum;
}

void bundle::set(std::size_t lane, const exact_sum& sum) {
  if (sum.is_finite() && !std::isfinite(sum.to_double())) turn_to_singles();
  if (!singles.empty()) {
    singles[lane] = sum;
    return;
  }
  exact_sum rest = sum;
  const auto take = [&] {
    const double part = rest.to_double();
    rest.add(-part);
    return part;
  };
  high[lane] = take();
  if (!sum.is_finite()) rest = {};
  low[lane] = take();
  for (std::size_t index = 0; index < deep.size() || rest.to_double() != 0; ++index)
    deep_level(index)[lane] = take();
}

void bundle::deepen() {
  deep.reserve(deep.size() / 4 * 4 + 4);  // doubling would take more memory than single sums do
  deep.emplace_back();
}

void bundle::turn_to_singles() {
  if (!singles.empty()) return;
  std::vector<exact_sum> sums(width);
  for (std::size_t lane = 0; lane < width; ++lane) sums[lane] = get(lane);
  *this = {{}, {}, {}, std::move(sums)};
}

void bundle::walk(const panel& part, const band& rows, std::size_t count) {
  turn_to_singles();
  for (std::size_t row = rows.row; row < rows.end_row; ++row) {
    const tile run{
        .in = part.in_row(row),
        .in_type = part.in_type,
        .residues = part.residues == nullptr ? nullptr : part.residues + row * part.width};
    for (std::size_t column = rows.column; column != rows.column + count; ++column) {
      if ((rows.lanes >> (column - rows.column) & 1) == 0) continue;
      exact_sum& sum = singles[(part.first_column + column) % width];
      const exact_input next = exact_input::at(run, column);
      if (!part.exclusive) sum.add(next);
      if (part.out != nullptr) sum.round_to(part.out_type, part.out_row(row), column);
      if (part.exclusive) sum.add(next);
    }
  }
}

void bundle::round_alone(std::size_t first, unsigned chosen, std::span<const double> pending,
                         std::size_t count, dtype type, const band& row) const {
  for (; chosen != 0; chosen &= chosen - 1) {
    const std::size_t lane = std::countr_zero(chosen);
    exact_sum sum = get(first + lane);
    for (std::size_t i = lane; i < pending.size(); i += count) sum.add(pending[i]);
    sum.round_to(type, row.out, row.column + lane);
  }
}

void bundle::pack_deep(detail::writer& message) const {
  message.put(static_cast<std::uint8_t>(singles.empty() ? 2 + deep.size() : 0));
  for (const exact_sum& sum : singles) sum.pack(message);
  if (!singles.empty()) return;
  message.put(high);
  message.put(low);
  message.append(deep.data(), deep.size() * sizeof(level));
}

void bundle::unpack_deep(detail::reader& message, std::size_t levels) {
  deep.resize(std::max<std::size_t>(levels, 2) - 2);
  for (level& parts : deep) parts = message.get<level>();
  singles.resize(levels == 0 ? width : 0);
  for (exact_sum& sum : singles) sum = exact_sum::unpack(message);
}

}  // namespace distscan::kernels
