#include "core/tiler.hpp"

#include <numeric>

#include "kernels/convert.hpp"
#include "kernels/shuffle.hpp"

namespace distscan::detail {
namespace {

// An output this large would only push the input out of the last-level cache.
constexpr std::size_t streaming_bytes = std::size_t{16} << 20;
constexpr std::size_t cache_line = 64;

std::uintptr_t address(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

// `wanted` is memory to fetch meanwhile. The processor's own prefetching expects tiles to ascend.
void reverse(const std::byte* from, std::byte* to, std::size_t count, dtype type, bool streaming,
             std::uintptr_t wanted) {
  if (size_of(type) == 4 || size_of(type) == 8) {
    tile run{from, to, count, type, type, false, streaming};
    run.ahead = wanted - address(from);
    return kernels::reverse_copy(run);
  }
  visit_type(type, [=]<class T>(std::type_identity<T>) {
    using bytes = std::array<std::byte, sizeof(T)>;
    for (std::size_t i = 0; i < count; ++i)
      kernels::store(kernels::load<bytes>(from, count - 1 - i), to, i);
  });
}

}  // namespace

void write_identity(operation op, dtype output, dtype type, void* value) {
  if (type == output) return kernels::write_identity(op, output, value);
  any_value identity;
  kernels::write_identity(op, output, identity.data());
  kernels::convert({identity.data(), static_cast<std::byte*>(value), 1, output, type});
}

fault misfit(errc code, operation op, dtype output, std::int64_t index, int rank) {
  const char* subject = index >= 0 ? "" : code == errc::init_overflow ? "init " : "the total ";
  const bool could_wrap = op == operation::plus && is_integer(output);
  return {code,
          subject + ("does not fit " + std::string(name_of(output))) + "; use a wider output type" +
              (could_wrap ? ", or fast_plus to let it wrap" : ""),
          index, rank};
}

tiler::tiler(const numeric_block& block)
    : block_(block),
      loaded_(loaded_type(block.op, block.in.type, block.out.type, block.may_widen)),
      stored_(stored_type(block.out.type)) {
  const std::size_t width = size_of(stored_);
  streaming_ = block.count * width >= streaming_bytes && block.out.data != nullptr &&
               block.out.data != block.in.data && stored_ == block.out.type &&
               address(block.out.data) % width == 0;
  const std::size_t widest = std::max({size_of(block.in.type), size_of(loaded_), width});
  length_ = kernels::tile_bytes >> std::countr_zero(widest);

  // Tiles that need no buffer, and no second look, may be longer.
  const bool is_plain_memory = is_ready(block.in, block.op, block.out.type, block.may_widen) &&
                               !block.reverse && block.out.data != nullptr;
  const bool has_extras = block.heads || block.lanes || block.skip_nan || block.missing != nullptr;
  if (is_plain_memory && !has_extras && method_of(block.op, stored_) <= method::checked)
    length_ *= 8;
}

std::size_t tiler::length_at(std::size_t first) const {
  const std::size_t left = block_.count - first;
  // A short first tile brings the rest onto cache lines. Regrouped sums must do without: their bits
  // would depend on the address.
  if (left >= 1024 && block_.in.data != nullptr && !is_regrouped(block_.op, block_.out.type)) {
    const auto start = address(block_.in.element(block_.reverse ? left : first));
    const std::size_t gap = (block_.reverse ? start : -start) % cache_line;
    if (const std::size_t lead = gap >> std::countr_zero(size_of(block_.in.type))) return lead;
  }
  return std::min(left, length_);
}

std::size_t tiler::index_of(std::size_t first, std::size_t count) const {
  return block_.reverse ? block_.count - first - count : first;
}

std::byte* tiler::spare(const std::byte* in_use) {
  return inputs_[in_use == inputs_[0].data() ? 1 : 0].data();
}

tile tiler::load(std::size_t first, bool in_order) {
  const sequence& in = block_.in;
  tile run{.count = length_at(first), .in_type = in.type, .out_type = stored_};
  const std::size_t index = index_of(first, run.count);
  const bool reversed = block_.reverse && in_order;
  run.in = in.read(index, run.count, spare(nullptr));
  if (reversed) {
    reverse(run.in, spare(run.in), run.count, in.type, false, address(run.in));
    run.in = spare(run.in);
  }
  const bool skips = block_.skip_nan || block_.missing != nullptr;
  if (skips) {
    kernels::blank_skipped({run.in, spare(run.in), run.count, in.type}, block_.skip_nan,
                           block_.missing, flags_.data());
    run.in = spare(run.in);
  }
  misfit_ = run.count;
  if (in.type != loaded_ || stored_ != block_.out.type) convert(run);
  if (skips && block_.op > operation::fast_plus) {  // for a sum the zeros will do
    any_value identity;
    write_identity(block_.op, block_.out.type, loaded_, identity.data());
    auto* values = const_cast<std::byte*>(run.in);  // it is in a buffer of ours by now
    for (std::size_t i = 0; i < run.count; ++i) {
      if (flags_[i] != 0)
        std::copy_n(identity.data(), size_of(loaded_), values + i * size_of(loaded_));
    }
  }
  if (in.data != nullptr) {
    const std::size_t step = std::min(length_ * size_of(in.type), kernels::tile_bytes);
    const auto source = address(in.element(index));
    run.ahead = (block_.reverse ? source - step : source + step) - address(run.in);
  }
  if (block_.lanes) find_lanes(run, index, reversed);
  return run;
}

void tiler::convert(tile& run) {
  const auto convert_to = [&](dtype type) {
    std::byte* converted = spare(run.in);
    const std::size_t changed = kernels::convert({run.in, converted, run.count, run.in_type, type});
    run.in = converted;
    run.in_type = type;
    return changed;
  };
  const dtype output = block_.out.type;
  if (is_integer(output)) {  // by way of the output type, which is what must fit
    const std::size_t changed = run.in_type == output ? run.count : convert_to(output);
    if (block_.op != operation::fast_plus) misfit_ = changed;
    if (output != loaded_) convert_to(loaded_);
    return;
  }
  const tile source = run;
  if (convert_to(loaded_) < run.count && method_of(block_.op, output) != method::plain) {
    split(source, run);
  }
}

// An exact sum is of the unconverted inputs, so it keeps what 64-bit integers and long doubles lose
// in becoming doubles.
void tiler::split(const tile& source, tile& run) {
  const std::size_t parts = is_complex(loaded_) ? 2 : 1;
  const dtype wide = parts == 2 ? dtype::complex_long_double : dtype::long_double;
  auto* high = reinterpret_cast<double*>(const_cast<std::byte*>(run.in));
  for (std::size_t i = run.count; i-- > 0;) {
    any_value value;
    kernels::convert({source.slice(i, 1).in, value.data(), 1, source.in_type, wide});
    if (kernels::split_long_doubles(value.data(), parts, high + i * parts, &residues_[i * parts]) <
        parts) {
      misfit_ = i;
    }
  }
  run.residues = residues_.data();
}

void tiler::find_lanes(tile& run, std::size_t index, bool reversed) {
  if (block_.groups != nullptr) {
    std::copy_n(block_.groups + index, run.count, lanes_.begin());
  } else {
    const std::size_t period = std::min(*block_.lanes, run.count);
    const std::size_t first_lane = index % *block_.lanes;
    const auto wrap = lanes_.begin() + std::min(period, *block_.lanes - first_lane);
    std::iota(lanes_.begin(), wrap, static_cast<std::uint32_t>(first_lane));
    std::iota(wrap, lanes_.begin() + period, 0U);
    repeat(std::span(lanes_).first(run.count), period);
  }
  if (reversed) std::reverse(lanes_.begin(), lanes_.begin() + run.count);
  run.lanes = lanes_.data();
}

void tiler::aim(tile& run, std::size_t first) {
  const bool is_direct =
      block_.out.data != nullptr && !block_.reverse && stored_ == block_.out.type;
  run.out = is_direct ? block_.out.element(first) : output_.data();
  run.exclusive = block_.exclusive;
  run.streaming = streaming_ && is_direct;
}

tile tiler::open(std::size_t first) {
  tile run = load(first, true);
  aim(run, first);
  if (block_.heads) {
    const std::uint8_t* restarts = block_.restarts(first, run.count, flags_.data());
    if (past_last_set(restarts, run.count) > 0) run.restarts = restarts;
  }
  return run;
}

tile tiler::blank(std::size_t first) {
  tile run{.count = length_at(first), .out_type = stored_};
  aim(run, first);
  return run;
}

void tiler::close(const tile& done, std::size_t first) {
  if (done.out != output_.data()) return;
  const sequence& out = block_.out;
  const std::size_t index = index_of(first, done.count);
  std::byte* destination = out.data != nullptr ? out.element(index) : inputs_[0].data();
  std::byte* results = done.out;
  if (stored_ != out.type) {
    results = block_.reverse ? inputs_[1].data() : destination;
    kernels::convert({done.out, results, done.count, stored_, out.type});
  }
  if (block_.reverse) {
    // While streaming stores drain, memory can be read; ordinary ones need the next output.
    const auto wanted = streaming_ ? address(done.in) + done.ahead : address(destination);
    reverse(results, destination, done.count, out.type, streaming_, wanted - kernels::tile_bytes);
    results = destination;
  }
  if (out.data == nullptr) out.write(index, done.count, results);
}

}  // namespace distscan::detail
