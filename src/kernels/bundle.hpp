// The exact sums of eight neighbouring columns, laid out for vectors.
#pragma once

#include <span>
#include <vector>

#include "kernels/exact_sum.hpp"
#include "kernels/panel.hpp"

namespace distscan::kernels {

/// A column's sum is that of its lane in all levels. Each level takes the rounding errors of the
/// one above, so a bundle is only as deep as its own data needs. A sum that is not finite is in
/// `high` alone, with 0 in `low`.
struct alignas(64) bundle {
  static constexpr std::size_t width = 8;
  using level = std::array<double, width>;

  /// With more levels than this, single sums take less memory.
  static constexpr std::size_t deepest = 36;

  level high{}, low{};
  std::vector<level> deep;
  /// If there are any, they replace the levels. They can go beyond the largest double.
  std::vector<exact_sum> singles;

  bool is_shallow() const { return deep.empty() && singles.empty(); }

  bool has_low() const {
    std::uint64_t bits = 0;
    for (const double part : low) bits |= std::bit_cast<std::uint64_t>(part);
    return bits != 0;
  }

  exact_sum get(std::size_t lane) const;
  void set(std::size_t lane, const exact_sum& sum);

  /// The level at this index of `deep`, which may be one past its end.
  level& deep_level(std::size_t index) {
    if (index == deep.size()) [[unlikely]]
      deepen();
    return deep[index];
  }

  void turn_to_singles();

  /// Scans a band of `count` columns one element at a time, with singles.
  void walk(const panel& part, const band& rows, std::size_t count);

  /// Writes, as the first row of a band, the lanes of a vector that `chosen` has a bit for. The
  /// vector has `count` lanes from `first` on, and `pending` has whole vectors that are to be added
  /// first.
  void round_alone(std::size_t first, unsigned chosen, std::span<const double> pending,
                   std::size_t count, dtype type, const band& row) const;

  /// The count of levels, or 0, and then the levels or the singles.
  void pack(detail::writer& message) const {
    if (!is_shallow()) return pack_deep(message);
    const bool sends_low = has_low();
    message.put<std::uint8_t>(sends_low ? 2 : 1);
    message.put(high);
    if (sends_low) message.put(low);
  }

  void unpack(detail::reader& message) {
    const auto levels = message.get<std::uint8_t>();
    high = levels > 0 ? message.get<level>() : level{};
    low = levels > 1 ? message.get<level>() : level{};
    if (levels == 0 || levels > 2 || !is_shallow()) unpack_deep(message, levels);
  }

 private:
  void deepen();
  void pack_deep(detail::writer& message) const;
  void unpack_deep(detail::reader& message, std::size_t levels);
};

}  // namespace distscan::kernels
