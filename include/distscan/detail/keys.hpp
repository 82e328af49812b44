// Turns a scan by key into one of segments.
#pragma once

#include "distscan/detail/block.hpp"
#include "distscan/detail/comm/sweep.hpp"

namespace distscan::detail {

/// Sets `changes[i]` to whether `keys[i + 1]` differs from `keys[i]`.
DISTSCAN_EXPORT void mark_changes(const void* keys, dtype type, std::size_t count, bool* changes);

/// Of the keys that the ranks offer, this keeps the nearest.
template <class Key>
struct latest_key {
  using carry = Key;

  static void combine(Key& earlier, const Key& later) { earlier = later; }
  static void pack(writer& message, const Key& key) { codec<Key>::pack(message, key); }
  static Key unpack(reader& message) { return codec<Key>::unpack(message, Key()); }
};

/// Makes heads from the keys behind a cursor, as they are asked for.
template <class Cursor>
class key_heads {
  using key = Cursor::element;
  using travelling = std::conditional_t<number<key>, any_value, key>;  // numbers share one sweep

 public:
  /// Collective. It checks the call, and fetches the key before this block in one sweep. Then it
  /// changes `spec` and `buffers` to those of the segments, which refer to this object.
  key_heads(const context& where, scan_spec& spec, scan_buffers& buffers, Cursor& keys)
      : keys_(keys) {
    const tree given = begin_call(where, spec, buffers, nullptr);
    if (given.is_reversed()) given.agree({});  // another reverse call would not meet the next sweep
    const std::size_t count = buffers.in.count;
    envelope<travelling> last;
    if (count > 0) attempt(last.failure, [&] { last.carry = to_travel(key_at(count - 1)); });
    latest_key<travelling> arithmetic;
    swept<travelling> before;
    sweep(given.unobserved(false), arithmetic, last, {}, before);

    outcome failure = before.offset.failure;
    if (count > 0 && before.offset.carry)
      attempt(failure, [&] { goes_on_ = arrived(*before.offset.carry) == key_at(0); });
    spec.shape = shapes::segments{std::get<shapes::keys>(spec.shape).kind};
    if (failure) begin_call(tree(where, spec), failure);
    buffers.heads = elements{.type = dtype::boolean, .count = count, .cursor = this, .copy = copy};
  }
  key_heads(const key_heads&) = delete;

 private:
  // Numbers in memory may lie at any address.
  key key_at(std::size_t index) const {
    if constexpr (number<key> && std::contiguous_iterator<typename Cursor::iterator>) {
      return reader(reinterpret_cast<const std::byte*>(std::to_address(keys_.at(index))),
                    sizeof(key))
          .get<key>();
    } else {
      return *keys_.at(index);
    }
  }

  static travelling to_travel(const key& value) {
    if constexpr (number<key>) {
      any_value bytes{};
      std::memcpy(bytes.data(), &value, sizeof value);
      return bytes;
    } else {
      return value;
    }
  }

  static key arrived(const travelling& value) {
    if constexpr (number<key>) {
      return reader(value.data(), value.size()).get<key>();
    } else {
      return value;
    }
  }

  static void copy(void* self, std::size_t first, std::size_t count, void* buffer,
                   bool /*writes*/) {
    const key_heads& own = *static_cast<const key_heads*>(self);
    auto* heads = static_cast<bool*>(buffer);
    if (first == 0 && count > 0) *heads++ = !own.goes_on_, ++first, --count;
    if (count == 0) return;
    auto before = own.keys_.at(first - 1);
    if constexpr (number<key> && std::contiguous_iterator<decltype(before)>) {
      mark_changes(std::to_address(before), dtype_of<key>, count, heads);
    } else {
      for (auto next = std::next(before); count-- > 0; ++before, ++next)
        *heads++ = !(*before == *next);
    }
  }

  Cursor& keys_;
  bool goes_on_ = false;  // the block's first key equals the one before it
};

}  // namespace distscan::detail
