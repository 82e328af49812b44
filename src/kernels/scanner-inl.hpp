// Scans within vectors. Highway compiles this once for each target.
#if defined(DISTSCAN_SCANNER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DISTSCAN_SCANNER_INL
#undef DISTSCAN_SCANNER_INL
#else
#define DISTSCAN_SCANNER_INL
#endif

#include "kernels/vector-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace distscan::kernels::HWY_NAMESPACE {

/// One bit for each lane, set where that byte is zero. Any higher bits are of no use.
template <class D>
HWY_INLINE std::uint16_t zero_bytes(D /*d*/, const std::uint8_t* flags) {
  const hn::Rebind<std::uint8_t, D> bytes;
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(bytes, hn::Eq(hn::LoadU(bytes, flags), hn::Zero(bytes)), bits.data());
  return lanes_of<D> > 8 ? load<std::uint16_t>(bits.data()) : bits[0];
}

/// Scans one batch after another. Moving values between lanes is what a vector scan costs, so each
/// lane takes a group of neighbouring elements, and only the groups' sums are scanned across lanes.
template <class D, std::size_t Ways, class Op, bool Segmented>
class scanner {
  using T = hn::TFromD<D>;
  using V = hn::Vec<D>;
  using indices = hn::RebindToSigned<D>;
  static constexpr std::size_t lanes = lanes_of<D>;
  static constexpr std::size_t group = Segmented || Ways == 1 ? 1 : 16 / sizeof(T);
  static constexpr std::size_t rows = Ways / group;
  static constexpr bool subtracts = std::is_base_of_v<undoable_add, Op> && Ways > 1;

 public:
  HWY_INLINE scanner(T running, T restart)
      : running_(hn::Set(D(), running)), restart_(hn::Set(D(), restart)) {}

  /// Puts a batch in the order that `next` works in, or back again. Vector j of each row gets
  /// element j of each group.
  static HWY_INLINE void arrange(batch<D, Ways>& x) { transpose_blocks<group>(D(), x); }

  /// Replaces the inputs that start at `position` of the tile with their results.
  HWY_INLINE void next(batch<D, Ways>& x, const tile& run, std::size_t position) {
    const D d;
    batch<indices, rows> heads{};  // each lane has a bit for every head at or before it
    batch<D, rows> sums{};
    HWY_UNROLL(16)
    for (std::size_t way = 0; way < Ways; ++way) {
      const std::size_t row = way / group;
      heads[row] = load_heads(run, position + way * lanes);
      sums[row] = way % group == 0 ? x[way] : Op::apply(sums[row], x[way]);
      if (!subtracts) x[way] = sums[row];
    }

    scan_across_lanes<1>(sums, heads);

    batch<D, rows> before{};
    HWY_UNROLL(16)
    for (std::size_t row = 0; row < rows; ++row) {
      const V start = start_of(heads[row]);
      running_ =
          Op::apply(start_of(broadcast_last(indices(), heads[row])), broadcast_last(d, sums[row]));
      sums[row] = Op::apply(start, sums[row]);
      before[row] = subtracts ? sums[row] : shift(sums[row], 1, heads[row], start);
    }
    HWY_UNROLL(16)
    for (std::size_t back = 0; back < Ways; ++back) {
      const std::size_t way = Ways - 1 - back;
      const std::size_t row = way / group;
      if constexpr (subtracts) {
        const V result = before[row];
        before[row] = Op::undo(result, x[way]);
        x[way] = result;
      } else {
        x[way] = back % group == 0 ? sums[row] : Op::apply(before[row], x[way]);
      }
    }
    if (!run.exclusive) [[likely]]
      return;
    HWY_UNROLL(16)
    for (std::size_t back = 1; back <= Ways; ++back) {
      const std::size_t way = Ways - back;
      x[way] = way % group == 0 ? before[way / group] : x[way - 1];
    }
  }

  HWY_INLINE T running() const { return hn::GetLane(running_); }

 private:
  // How each lane reaches the one whose group comes some distance before its own.
  struct reach {
    std::array<hn::TFromD<indices>, lanes> source;
    std::array<hn::TFromD<indices>, lanes> limit;  // of `heads`, if none is to lie between
    std::array<std::uint8_t, 8> exists;            // one bit for each lane
  };

  // Once arranged, lane l holds block l / group of vector l % group.
  static constexpr auto reaches = [] {
    constexpr std::size_t blocks = lanes / group;
    std::array<reach, lanes + 1> table{};
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      const std::size_t place = lane % group * blocks + lane / group;
      for (std::size_t by = 0; by <= place; ++by) {
        table[by].source[lane] = (place - by) % blocks * group + (place - by) / blocks;
        table[by].limit[lane] = 2 << (place - by);
        table[by].exists[lane / 8] |= 1 << lane % 8;
      }
    }
    return table;
  }();

  static HWY_INLINE hn::Vec<indices> load_heads(const tile& run, std::size_t position) {
    const indices di;
    if (!Segmented) return hn::Zero(di);
    const auto own_and_earlier = hn::Sub(hn::LoadU(di, reaches[0].limit.data()), hn::Set(di, 1));
    return hn::AndNot(hn::Set(di, zero_bytes(di, run.restarts + position)), own_and_earlier);
  }

  // Each lane gets the one `by` groups earlier in its segment, or else `fill`.
  static HWY_INLINE V shift(V v, std::size_t by, hn::Vec<indices> heads, V fill) {
    const indices di;
    const reach& back = reaches[by];
    const auto exists = Segmented ? hn::Lt(heads, hn::LoadU(di, back.limit.data()))
                                  : hn::LoadMaskBits(di, back.exists.data());
    return hn::IfThenElse(hn::RebindMask(D(), exists),
                          permute(D(), v, hn::LoadU(di, back.source.data())), fill);
  }

  template <std::size_t By>
  static HWY_INLINE void scan_across_lanes(batch<D, rows>& sums,
                                           const batch<indices, rows>& heads) {
    if constexpr (By < lanes) {
      const V identity = hn::Set(D(), Op::template identity<T>);
      HWY_UNROLL(16)
      for (std::size_t row = 0; row < rows; ++row) {
        sums[row] = Op::apply(shift(sums[row], By, heads[row], identity), sums[row]);
      }
      scan_across_lanes<2 * By>(sums, heads);
    }
  }

  HWY_INLINE V start_of(hn::Vec<indices> heads) const {
    if (!Segmented) return running_;
    return hn::IfThenElse(hn::RebindMask(D(), hn::Eq(heads, hn::Zero(indices()))), running_,
                          restart_);
  }

  V running_;
  V restart_;
};

}  // namespace distscan::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
