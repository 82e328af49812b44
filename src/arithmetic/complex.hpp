// A complex sum as two real ones.
#pragma once

#include "arithmetic/types.hpp"
#include "arithmetic/walk.hpp"
#include "kernels/borrowed.hpp"
#include "kernels/shuffle.hpp"

namespace distscan::detail {

template <class Real>
class complex_sum {
 public:
  using carry = std::array<typename Real::carry, 2>;
  static constexpr std::size_t notes_per_tile = 2;

  explicit complex_sum(dtype output) : real_(part_type(output)) {}

  static carry identity() { return {Real::identity(), Real::identity()}; }
  static bool proven_safe(const carry& /*total*/) { return true; }

  static void combine(carry& earlier, const carry& later) {
    for (const int part : {0, 1}) Real::combine(earlier[part], later[part]);
  }

  static void pack(writer& message, const carry& sum) {
    for (const auto& part : sum) Real::pack(message, part);
  }

  static carry unpack(reader& message) { return {Real::unpack(message), Real::unpack(message)}; }

  static auto read(tile run, std::size_t i) {
    run.in_type = part_type(run.in_type);
    return std::array{Real::read(run, 2 * i), Real::read(run, 2 * i + 1)};
  }

  static void push(carry& sum, const auto& input) {
    for (const int part : {0, 1}) Real::push(sum[part], input[part]);
  }

  bool put(const carry& sum, std::byte* out, std::size_t i) const {
    return real_.put(sum[0], out, 2 * i) && real_.put(sum[1], out, 2 * i + 1);
  }

  void reduce(const tile& run, carry& sum) const {
    const kernels::borrowed<buffers> room;
    if (run.residues != nullptr) {
      for (std::size_t i = 0; i < run.count; ++i) push(sum, read(run, i));
      return;
    }
    halves& in = room->in;
    kernels::separate(run, in[0].data(), in[1].data());
    for (const int part : {0, 1}) real_.reduce(part_of(run, part, in), sum[part]);
  }

  std::size_t scan(const tile& run, carry& running, const carry* restart, bool proven) const {
    if (run.residues != nullptr) return walk(*this, run, running, restart);
    const kernels::borrowed<buffers> room;
    halves& in = room->in;
    halves& out = room->out;
    kernels::separate(run, in[0].data(), in[1].data());
    for (const int part : {0, 1}) {
      real_.scan(part_of(run, part, in, out[part].data()), running[part],
                 restart != nullptr ? &(*restart)[part] : nullptr, proven);
    }
    tile joined = run;
    if (run.streaming) joined.out = reinterpret_cast<std::byte*>(&in);
    kernels::interleave(out[0].data(), out[1].data(), joined);
    if (run.streaming)
      kernels::stream_rows(joined.out, run.out, 0, 1, run.count * size_of(run.out_type));
    return run.count;
  }

 private:
  struct alignas(64) half : std::array<std::byte, kernels::tile_bytes / 2> {};
  using halves = std::array<half, 2>;
  struct buffers {
    halves in, out;
  };

  static tile part_of(tile run, int part, const halves& in, std::byte* out = nullptr) {
    // The real part's kernels fetch half of the next tile, and the imaginary part's the rest.
    run.ahead += address(run.in) + part * sizeof(half) - address(in[part].data());
    run.in = in[part].data();
    run.out = out;
    run.in_type = part_type(run.in_type);
    run.out_type = part_type(run.out_type);
    run.streaming = false;
    if (run.note != nullptr) run.note += part;
    return run;
  }

  Real real_;
};

}  // namespace distscan::detail
