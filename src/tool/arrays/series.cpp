#include "arrays/series.hpp"

namespace distscan::tool {
namespace {

dtype common_type(dtype a, dtype b) {
  if (a == b) return a;
  if (is_integer(a) && is_integer(b))
    return is_signed_integer(a) == is_signed_integer(b) ? std::max(a, b) : dtype::int64;
  const bool is_long = a == dtype::long_double || b == dtype::long_double ||
                       std::max(a, b) == dtype::complex_long_double;
  if (is_complex(a) || is_complex(b))
    return is_long ? dtype::complex_long_double : dtype::complex128;
  return is_long ? dtype::long_double : dtype::float64;
}

}  // namespace

// Every rank opens the first file, and they take the others in turn.
series::series(job& current) : job_(current) {
  team& ranks = current.ranks;
  const std::vector<input_file>& inputs = current.files.inputs();
  ranks.together([&] { open_.emplace(current.asked, inputs[0], current.asked.array); });
  current.files.check_input();
  layout = open_->reader->layout;
  std::optional<series_pattern> pattern;
  ranks.together([&] { pattern.emplace(current.asked, *open_, inputs.size() > 1); });
  for (std::size_t first = 0; first < inputs.size(); first += ranks.size()) {
    current.report.advance("opening", first, inputs.size());
    member_summary own;
    ranks.together([&] {
      if (first + ranks.rank() < inputs.size()) own = pattern->admit(open(first + ranks.rank()));
    });
    for (const member_summary& each : ranks.share(own)) {
      if (members_.size() < inputs.size()) join(each);
    }
  }
  pattern->check_order(members_, inputs);

  extents seen = layout.as_seen(layout.shape);
  seen[pattern->axis] = starts.back();
  check_shape(seen, inputs.back().name());
  layout.fortran_order = current.asked.output_format->has_fortran_order &&
                         std::ranges::all_of(members_, &member_summary::fortran_order);
  layout.shape = layout.as_seen(seen);
  axis = layout.fortran_order ? seen.size() - 1 - pattern->axis : pattern->axis;
}

void series::join(const member_summary& next) {
  const bool is_first = members_.empty();
  if (is_first ||
      (marker && (next.type != layout.type || !next.marker || next.marker->bytes != marker->bytes)))
    marker = is_first ? next.marker : std::nullopt;
  layout.type = is_first ? next.type : common_type(layout.type, next.type);
  may_have_gaps |= next.may_have_gaps;
  starts.push_back(std::min(starts.back() + next.length, std::uint64_t{1} << 62));
  members_.push_back(next);
}

open_member& series::open(std::size_t index) {
  if (open_ && open_index_ == index) return *open_;
  open_copy_.reset();
  open_.reset();
  open_index_ = index;
  // The later files must have the array that the first has, whatever else they hold.
  return open_.emplace(job_.asked, job_.files.inputs()[index],
                       array_hints{job_.asked.array.type, layout.name});
}

std::optional<staged_copy> series::copy_of(std::size_t index, std::uint64_t start) const {
  const member_summary& member = members_[index];
  const bool turns = member.fortran_order != layout.fortran_order;
  if (!turns && member.chunk[0] == 0) return std::nullopt;
  extents shape = layout.shape;
  shape[axis] = member.length;
  const extents chunk =
      turns ? extents() : extents(member.chunk.begin(), member.chunk.begin() + std::ssize(shape));
  return staged_copy(job_, spool_->contents, start, {member.stored, shape}, chunk, members_.size());
}

// The shares of all files are dealt out together, since a file may have only one.
void series::stage() {
  team& ranks = job_.ranks;
  if (std::ranges::all_of(members_, [&](const member_summary& each) {
        return each.fortran_order == layout.fortran_order && each.chunk[0] == 0;
      }))
    return;
  spool_ = job_.files.scratch();
  spool_starts_ = {0};
  std::uint64_t dealt = 0;
  for (std::size_t index = 0; index < members_.size(); ++index) {
    const std::optional<staged_copy> copy = copy_of(index, spool_starts_.back());
    spool_starts_.push_back(spool_starts_.back() + (copy ? copy->bytes() : 0));
    for (std::uint64_t share = 0; copy && share < copy->shares(); ++share) {
      job_.report.advance("converting",
                          starts[index] + members_[index].length * share / copy->shares(),
                          starts.back());
      if (dealt % ranks.size() == ranks.rank())
        ranks.attempt([&] { copy->make(*open(index).reader, share); });
      if (++dealt % (8 * ranks.size()) == 0) ranks.agree();
    }
  }
  open_.reset();  // and with it any chunk that it has cached
  job_.files.publish(spool_->contents);
}

std::size_t series::file_at(std::uint64_t row) const {
  return std::min<std::size_t>(std::ranges::upper_bound(starts, row) - starts.begin(),
                               members_.size()) -
         1;
}

numbers_read series::read(box part, std::vector<cell_state>& states) {
  const std::size_t count = volume(part.count), index = file_at(part.start[axis]);
  states.clear();
  if (count == 0) return {nullptr, layout.type};
  open_member& member = open(index);
  if (!open_copy_ && spool_) {
    if (const std::optional<staged_copy> copy = copy_of(index, spool_starts_[index]))
      open_copy_ = copy->open();
  }
  part.start[axis] -= starts[index];
  stored_.resize(std::max(stored_.size(), count * size_of(members_[index].stored)));
  (open_copy_ ? open_copy_ : member.reader)->read(part, stored_.data());
  return {member.meaning.decode(stored_.data(), count, states), member.meaning.type()};
}

}  // namespace distscan::tool
