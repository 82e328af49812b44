// Kernels for columns whose carry is one element of the panel's output type.
#pragma once

#include "kernels/panel.hpp"

namespace distscan::kernels {

/// Advances `carries` over a panel, whose types are as for `vector_kernels`.
using column_kernel = void (*)(const panel& part, void* carries);

column_kernel plain_column_kernel(operation op, dtype type);

/// Adds a panel of integers to `carries`, which wrap. No input's magnitude is above 2 to the power
/// that it returns.
int sum_integer_columns(const panel& part, void* carries);

/// Scans a panel of integers, and returns the input that first takes a sum out of the range that
/// starts at `lowest` and has 2^`bits` numbers. The carries must start in that range.
spot scan_checked_columns(const panel& part, void* carries, std::uint64_t lowest, int bits);

}  // namespace distscan::kernels
