// How kernels go through a tile, in batches of vectors. Highway compiles this once for each target.
#if defined(DISTSCAN_LOOPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DISTSCAN_LOOPS_INL
#undef DISTSCAN_LOOPS_INL
#else
#define DISTSCAN_LOOPS_INL
#endif

#include <hwy/cache_control.h>

#include "kernels/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace distscan::kernels::HWY_NAMESPACE {

/// Calls `kernel.cover_range<Ways>(d, tile, first, end)` for the positions that fill batches, then
/// for those that fill vectors, and then for the rest, one lane at a time.
template <class T, std::size_t Ways, class Kernel>
HWY_INLINE void cover(const tile& run, Kernel& kernel) {
  constexpr std::size_t lanes = lanes_of<whole<T>>;
  std::size_t done = 0;
  if constexpr (lanes > 1) {
    const std::size_t batched = run.count - run.count % (Ways * lanes);
    done = run.count - run.count % lanes;
    tile usual = run;  // as constants, these flags spare the loop some copies between registers
    usual.exclusive = usual.streaming = false;
    if (batched > 0 && (run.exclusive || run.streaming)) {
      kernel.template cover_range<Ways>(whole<T>(), run, 0, batched);
    } else if (batched > 0) {
      kernel.template cover_range<Ways>(whole<T>(), usual, 0, batched);
    }
    if (done > batched) kernel.template cover_range<1>(whole<T>(), run, batched, done);
  }
  if (run.count > done) kernel.template cover_range<1>(single<T>(), run, done, run.count);
}

/// Asks for later input, so that memory is read while this is worked on. A prefetch past the end of
/// the array is harmless.
template <std::size_t Bytes>
HWY_INLINE void prefetch(const tile& run, std::size_t offset) {
  const auto first = address(run.in) + run.ahead + offset;
  HWY_UNROLL(16)
  for (std::size_t line = 0; line + 64 <= Bytes; line += 64) {
    // NOLINTNEXTLINE(*-int-to-ptr)
    hwy::Prefetch(reinterpret_cast<const std::byte*>(first + line));
  }
}

/// Which half of the next tile a pass asks for. Two passes over one tile share the work.
enum class fetch : std::uint8_t { all, first_half, second_half };

/// `Terms` maps a vector of inputs to one vector for each of `Ops`, which fold them in any order.
/// If it has `splitters`, it changes the sums itself instead, and the first ones start from those.
template <class In, class T, class Terms, class... Ops>
struct reducer {
  template <class D>
  using sums = batch<D, sizeof...(Ops)>;

  Terms terms;
  std::array<T, sizeof...(Ops)> totals{Ops::template identity<T>...};

  static constexpr bool splits = requires(Terms given) { given.splitters; };

  template <std::size_t Ways, class D>
  HWY_INLINE void add_splitters(D d, vector_array<sums<D>, Ways>& ways, int sign) const {
    if constexpr (splits) {
      for (auto& way : ways) {
        for (std::size_t k = 0; k < terms.splitters.size(); ++k)
          way[k] = hn::Add(way[k], hn::Set(d, sign * terms.splitters[k]));
      }
    }
  }

  template <class Vectors>
  static HWY_INLINE void merge(Vectors& into, const Vectors& from) {
    std::size_t k = 0;
    ((into[k] = Ops::apply(into[k], from[k]), ++k), ...);
  }

  template <std::size_t Ways, class D>
  HWY_INLINE void cover_range(D d, const tile part, std::size_t first, std::size_t end) {
    constexpr std::size_t step = Ways * lanes_of<D>;
    constexpr std::size_t share = Terms::fetches == fetch::all ? 1 : 2;
    const bool is_upper = share == 2 && (Terms::fetches == fetch::second_half) != part.backward;
    vector_array<sums<D>, Ways> ways{};
    for (auto& way : ways) way = {hn::Set(d, Ops::template identity<T>)...};
    add_splitters<Ways>(d, ways, 1);
    for (std::size_t i = first; i < end; i += step) {
      const std::size_t index = part.index_of(i, step);
      prefetch<step * sizeof(In) / share>(part,
                                          (index + is_upper * part.count) * sizeof(In) / share);
      HWY_UNROLL(16)
      for (std::size_t way = 0; way < Ways; ++way) {
        const auto x = load_vector<In>(d, part.in, index + way * lanes_of<D>);
        if constexpr (splits) {
          terms(d, x, ways[way]);
        } else {
          merge(ways[way], terms(d, x));
        }
      }
    }
    add_splitters<Ways>(d, ways, -1);
    for (std::size_t way = 1; way < Ways; ++way) merge(ways[0], ways[way]);
    std::size_t k = 0;
    ((totals[k] = fold<Ops>(d, ways[0][k], totals[k]), ++k), ...);
  }
};

/// Folds a tile of In, loaded into lanes of T.
template <class In, class T, class... Ops, class Terms>
HWY_INLINE std::array<T, sizeof...(Ops)> reduce_tile(const tile& run, Terms terms) {
  reducer<In, T, Terms, Ops...> kernel{terms};
  cover<T, 4>(run, kernel);
  return kernel.totals;
}

/// Turns a batch from the order of memory to that of a backward scan, or back again.
template <class D, std::size_t Ways>
HWY_INLINE void mirror(D d, batch<D, Ways>& x) {
  HWY_UNROLL(8)
  for (std::size_t way = 0; 2 * way < Ways; ++way) {
    const auto reversed = hn::Reverse(d, x[way]);
    x[way] = hn::Reverse(d, x[Ways - 1 - way]);
    x[Ways - 1 - way] = reversed;
  }
}

/// Stores the batches of a tile's first `end` positions. Streaming stores must be aligned, so each
/// is made from two neighbouring vectors: that way no result depends on where the output lies.
template <class D, std::size_t Ways>
class batch_writer {
  using T = hn::TFromD<D>;
  static constexpr std::size_t lanes = lanes_of<D>;

 public:
  HWY_INLINE batch_writer(const tile& run, std::size_t end)
      : run_(run),
        end_(end),
        skew_(address(lowest(0)) / sizeof(T) % lanes),
        streaming_(Ways > 1 && lanes * sizeof(T) >= 16 && run.streaming) {}

  HWY_INLINE void put(batch<D, Ways>& x, std::size_t position) {
    const D d;
    T* const out = lowest(position);
    if (run_.backward) [[unlikely]]
      mirror<D, Ways>(d, x);
    if (!streaming_) [[likely]] {
      HWY_UNROLL(16)
      for (std::size_t way = 0; way < Ways; ++way) store_lanes(d, x[way], out, way * lanes);
    } else if (skew_ == 0) {
      HWY_UNROLL(16)
      for (std::size_t way = 0; way < Ways; ++way) hn::Stream(x[way], d, out + way * lanes);
    } else if constexpr (Ways > 1) {
      stream_skewed(x, position);
    }
  }

 private:
  HWY_INLINE T* lowest(std::size_t position) const {
    return reinterpret_cast<T*>(run_.out) + run_.index_of(position, Ways * lanes);
  }

  // Highway's masked store rewrites the other lanes on some targets.
  static HWY_INLINE void put_lanes(hn::Vec<D> v, std::size_t first, std::size_t end, T* out) {
    std::array<T, lanes> values;
    hn::StoreU(v, D(), values.data());
    for (std::size_t lane = first; lane < end; ++lane) out[lane] = values[lane];
  }

  // Rotated, each vector has the end of one aligned vector in its low lanes, and the start of the
  // next in the rest. Those at the two ends of the run are shared with its neighbours.
  HWY_INLINE void stream_skewed(batch<D, Ways>& x, std::size_t position) {
    const D d;
    const auto low_lanes = hn::FirstN(d, skew_);
    T* const aligned = lowest(position) - skew_;
    const auto stream = [&](std::size_t way, hn::Vec<D> lower, hn::Vec<D> upper) HWY_ATTR {
      hn::Stream(hn::IfThenElse(low_lanes, lower, upper), d, aligned + way * lanes);
    };
    const bool is_first = position == 0;
    const bool is_last = position + Ways * lanes == end_;
    HWY_UNROLL(16)
    for (auto& way : x) way = rotate_up(d, way, skew_);
    if (!is_first && !run_.backward) stream(0, previous_, x.front());
    HWY_UNROLL(16)
    for (std::size_t way = 1; way < Ways; ++way) stream(way, x[way - 1], x[way]);
    if (!is_first && run_.backward) stream(Ways, x.back(), previous_);
    if (run_.backward ? is_last : is_first) put_lanes(x.front(), skew_, lanes, aligned);
    if (run_.backward ? is_first : is_last) put_lanes(x.back(), 0, skew_, aligned + Ways * lanes);
    previous_ = run_.backward ? x.front() : x.back();
  }

  const tile& run_;
  std::size_t end_;
  std::size_t skew_;
  bool streaming_;
  hn::Vec<D> previous_ = hn::Zero(D());
};

/// Enough vectors in a batch to hide the latency of a scan, on the targets where speed matters.
inline constexpr std::size_t scan_ways = HWY_TARGET <= HWY_AVX2 ? 8 : 4;

/// The inputs from `position` on, in the order of the scan.
template <class In, std::size_t Ways, class D>
HWY_INLINE batch<D, Ways> load_batch(D d, const tile& run, std::size_t position) {
  const std::size_t index = run.index_of(position, Ways * lanes_of<D>);
  prefetch<Ways * lanes_of<D> * sizeof(In)>(run, index * sizeof(In));
  batch<D, Ways> x{};
  HWY_UNROLL(16)
  for (std::size_t way = 0; way < Ways; ++way) {
    x[way] = load_vector<In>(d, run.in, index + way * lanes_of<D>);
  }
  if (run.backward) [[unlikely]]
    mirror<D, Ways>(d, x);
  return x;
}

}  // namespace distscan::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
