#include "core/method.hpp"

#include "kernels/convert.hpp"

namespace distscan::detail {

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

}  // namespace distscan::detail
