#include "scan/tile_cutter.hpp"

#include <numeric>

#include "kernels/convert.hpp"
#include "kernels/flags.hpp"

namespace distscan::detail {
namespace {

// In elements. Each tile costs a few dozen nanoseconds, but a longer one has a looser bound.
constexpr std::size_t longest_direct_tile = 32768;
constexpr std::size_t cache_line = 64;

}  // namespace

tile_cutter::tile_cutter(const block_view& block, access wanted)
    : block_(block),
      wanted_(wanted),
      loaded_(loaded_type(block.op, block.in.type, block.out.type, block.may_widen)),
      stored_(stored_type(block.out.type)) {
  if (block.count > 1) {
    room_ = large_.emplace()->data();
    pitch_ = whole_tile;
  }
  streaming_ = takes_streaming_stores(block);
  // Tiles that need no buffer, and no second look, may be longer.
  length_ = is_plain_memory(block) && !is_exact(arithmetic_for(block.op, block.out.type))
                ? longest_direct_tile
                : tile_length(block.op, block.in.type, block.out.type, block.may_widen);
  skew_ = -lead() & (length_ - 1);
}

// A short first tile brings the rest onto cache lines. Regrouped sums must do without: their bits
// would depend on the address.
std::size_t tile_cutter::lead() const {
  // A store across two cache lines costs more than a load. An exact sum's notes need step 1 to cut
  // the same tiles as step 3.
  const bool follows_output =
      block_.out.data != nullptr &&
      (wanted_ != access::read || is_exact(arithmetic_for(block_.op, block_.out.type)));
  const elements& aligned = follows_output ? block_.out : block_.in;
  if (block_.count < shortest_aligned_block || aligned.data == nullptr ||
      is_regrouped(block_.op, block_.out.type))
    return 0;
  const auto start = address(aligned.element(block_.reverse ? block_.count : 0));
  return (block_.reverse ? start : -start) % cache_line >> std::countr_zero(size_of(aligned.type));
}

std::size_t tile_cutter::index_of(std::size_t first, std::size_t count) const {
  return block_.reverse ? block_.count - first - count : first;
}

std::byte* tile_cutter::spare(const std::byte* in_use) {
  return buffer(in_use == buffer(input) ? other_input : input);
}

tile tile_cutter::open(tile_place& place) {
  const std::size_t skewed = place.first + skew_, passed = skewed & (length_ - 1);
  place.number = passed == 0 || place.first == 0 ? skewed >> std::countr_zero(length_) : SIZE_MAX;
  tile run{.count = std::min(block_.count - place.first, length_ - passed),
           .out_type = stored_,
           .exclusive = block_.exclusive,
           .backward = block_.reverse,
           .streaming = streaming_};
  const std::size_t index = index_of(place.first, run.count);
  if (wanted_ != access::write) place.fitting = load(run, index);
  if (block_.has_columns) run.columns = find_columns(index, run.count);
  if (wanted_ == access::read) return run;
  const bool is_direct = block_.out.data != nullptr && stored_ == block_.out.type;
  run.out = is_direct ? block_.out.element(index) : buffer(output);
  if (block_.is_segmented) {
    const std::uint8_t* restarts =
        block_.restarts(place.first, run.count, buffer<std::uint8_t>(flags));
    if (kernels::past_last_set(restarts, run.count) > 0) run.restarts = restarts;
  }
  return run;
}

void tile_cutter::deliver(const tile& done, std::size_t first) {
  const elements& out = block_.out;
  if (!out) return;
  const std::size_t index = index_of(first, done.count);
  std::byte* results = done.out;
  if (stored_ != out.type) {
    results = out.data != nullptr ? out.element(index) : buffer(input);
    kernels::convert({done.out, results, done.count, stored_, out.type});
  }
  if (out.data == nullptr) out.write(index, done.count, results);
}

// This, `convert` and `split` return the position of the first input that does not fit.
std::size_t tile_cutter::load(tile& run, std::size_t index) {
  const elements& in = block_.in;
  run.in = in.read(index, run.count, spare(nullptr));
  run.in_type = in.type;
  const bool skips = block_.skips();
  const scan_buffers& given = block_.buffers;
  auto* const skipped = buffer<std::uint8_t>(flags);
  if (skips) {
    if (given.skipped != nullptr) {
      std::copy_n(given.skipped + index, run.count, skipped);
    } else {
      std::fill_n(skipped, run.count, 0);
    }
    kernels::blank_skipped({run.in, spare(run.in), run.count, in.type}, given.skips_nan,
                           given.missing, skipped);
    run.in = spare(run.in);
  }
  const bool converts = in.type != loaded_ || stored_ != block_.out.type;
  const std::size_t fitting = converts ? convert(run) : run.count;
  if (skips && !is_sum(block_.op)) {  // for a sum the zeros will do
    any_value identity;
    write_identity(block_.op, block_.out.type, loaded_, identity.data());
    auto* values = const_cast<std::byte*>(run.in);  // it is in a buffer of ours by now
    for (std::size_t i = 0; i < run.count; ++i) {
      if (skipped[i] != 0)
        std::copy_n(identity.data(), size_of(loaded_), values + i * size_of(loaded_));
    }
  }
  if (in.data != nullptr) {  // a tile that is gone over several times fetches the whole next one
    const std::size_t step =
        length_ == longest_direct_tile ? page_bytes : length_ * size_of(in.type);
    const auto source = address(in.element(index));
    run.ahead = (block_.reverse ? source - step : source + step) - address(run.in);
  }
  return fitting;
}

std::size_t tile_cutter::convert(tile& run) {
  const auto convert_to = [&](dtype type) {
    tile step = run;
    step.out = spare(run.in);
    step.out_type = type;
    run.in = step.out;
    run.in_type = type;
    return kernels::convert(step);
  };
  const dtype result = block_.out.type;
  if (size_of(loaded_) < size_of(result) && is_integer(result)) return convert_to(loaded_);
  if (is_integer(result)) {  // by way of the output type, which is what must fit
    const std::size_t changed = run.in_type == result ? run.count : convert_to(result);
    if (result != loaded_) convert_to(loaded_);
    return block_.op == operation::fast_plus ? run.count : changed;
  }
  const tile source = run;
  const bool is_whole = convert_to(loaded_) == run.count;
  return is_whole || !is_exact(arithmetic_for(block_.op, result)) ? run.count : split(source, run);
}

// An exact sum is of the unconverted inputs, so it keeps what 64-bit integers and long doubles lose
// in becoming doubles.
std::size_t tile_cutter::split(const tile& source, tile& run) {
  const std::size_t parts = is_complex(loaded_) ? 2 : 1;
  const dtype wide = parts == 2 ? dtype::complex_long_double : dtype::long_double;
  auto* high = reinterpret_cast<double*>(const_cast<std::byte*>(run.in));
  std::size_t fitting = run.count;
  for (std::size_t i = run.count; i-- > 0;) {
    any_value value;
    kernels::convert({source.slice(i, 1).in, value.data(), 1, source.in_type, wide});
    const std::size_t at = run.index_of(i) * parts;
    if (!kernels::split_long_doubles(value.data(), parts, high + at,
                                     buffer<kernels::residue>(residues) + at))
      fitting = i;
  }
  run.residues = buffer<kernels::residue>(residues);
  return fitting;
}

const std::uint32_t* tile_cutter::find_columns(std::size_t index, std::size_t count) {
  if (block_.has_groups) return block_.buffers.groups + index;
  const std::span numbers(buffer<std::uint32_t>(columns), count);
  const std::size_t period = std::min(block_.extent, count);
  const std::size_t first_column = index % block_.extent;
  const std::size_t wrap = std::min(period, block_.extent - first_column);
  std::iota(numbers.begin(), numbers.begin() + wrap, static_cast<std::uint32_t>(first_column));
  std::iota(numbers.begin() + wrap, numbers.begin() + period, 0U);
  repeat(numbers, period);
  return numbers.data();
}

}  // namespace distscan::detail
