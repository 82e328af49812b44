#include "arithmetic/types.hpp"

#include "distscan/dynamic_scan.hpp"
#include "kernels/convert.hpp"

namespace distscan::detail {

void write_identity(operation op, dtype output, dtype type, void* value) {
  if (type == output) return kernels::write_identity(op, output, value);
  any_value identity;
  kernels::write_identity(op, output, identity.data());
  kernels::convert({identity.data(), static_cast<std::byte*>(value), 1, output, type});
}

fault misfit(errc code, operation op, dtype output, std::int64_t index, int rank) {
  std::string cause = index >= 0 ? "" : code == errc::init_overflow ? "init " : "the total ";
  cause += "does not fit " + std::string(name_of(output));
  cause += is_integer(output) && size_of(output) == 8 ? "; use a float output type"
                                                      : "; use a wider output type";
  if (op == operation::plus && is_integer(output)) cause.append(", or ").append(advice_to_wrap);
  return {code, cause, index, rank};
}

}  // namespace distscan::detail
