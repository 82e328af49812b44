// The compiled part of the Python package. It turns NumPy's arrays into a spec and buffers for
// `dynamic_scan`. Anything but a `distscan::error` is thrown before that call, and the package then
// hands it to `refuse`.
#include <pybind11/numpy.h>

#include <algorithm>
#include <vector>

#include "distscan/dynamic_scan.hpp"

namespace distscan::bindings {
namespace {

namespace py = pybind11;

// The module's import sets these, and they are never released.
py::handle comm_class, address_of, error_class;

MPI_Comm comm_of(py::handle comm) {
  if (!py::isinstance(comm, comm_class)) throw py::type_error("comm must be an mpi4py.MPI.Comm");
  return *static_cast<MPI_Comm*>(PyLong_AsVoidPtr(address_of(comm).ptr()));
}

std::optional<operation> operation_of(py::handle name, bool is_fast) {
  constexpr std::array names{"sum", "sum", "prod", "min", "max", "and", "or", "xor"};
  for (std::size_t i = is_fast; i < (is_fast ? 2 : names.size()); ++i) {
    if (PyUnicode_Check(name.ptr()) && PyUnicode_CompareWithASCIIString(name.ptr(), names[i]) == 0)
      return static_cast<operation>(i);
  }
  return std::nullopt;
}

/// An array that is contiguous, or None. NumPy's first type numbers are those of C's own types.
elements elements_of(py::handle given, const char* name) {
  if (given.is_none()) return {};
  const auto array = py::reinterpret_borrow<py::array>(given);
  constexpr auto types =
      []<class... T>(std::type_identity<std::tuple<T...>>) {
        return std::array{dtype_of<T>...};
      }(std::type_identity<
          std::tuple<bool, signed char, unsigned char, short, unsigned short, int, unsigned, long,
                     unsigned long, long long, unsigned long long, float, double, long double,
                     std::complex<float>, std::complex<double>, std::complex<long double>>>());
  const auto number = static_cast<std::size_t>(array.dtype().num());
  if (number >= types.size())
    throw py::type_error(name + (" cannot have the dtype " + std::string(py::str(array.dtype()))));
  return elements::at(array.data(), types[number], array.size());
}

std::span<const std::size_t> extents_of(py::handle given) {
  const auto array = py::reinterpret_borrow<py::array>(given);
  return {reinterpret_cast<const std::size_t*>(array.shape()),
          static_cast<std::size_t>(array.ndim())};
}

/// For an array that is scanned along an axis. Returns the strides that `at` then refers to.
std::vector<std::ptrdiff_t> place(py::handle given, elements& array, placement& at) {
  const auto numbers = py::reinterpret_borrow<py::array>(given);
  std::vector<std::ptrdiff_t> strides(numbers.strides(), numbers.strides() + numbers.ndim());
  for (std::ptrdiff_t& stride : strides) stride /= static_cast<int>(size_of(array.type));
  at.strides = strides;
  array = array_around(array, extents_of(given), at);
  return strides;
}

scan_state* state_of(py::handle state) {
  return state.is_none() ? nullptr : state.cast<scan_state*>();
}

void run(const context& where, const scan_spec& spec, const scan_buffers& buffers,
         scan_state* state) {
  const py::gil_scoped_release released;
  dynamic_scan(where, spec, buffers, state);
}

void scan(py::handle comm, std::string_view form, bool reverse, py::handle state, py::handle op,
          bool is_fast, py::handle axis, py::handle values, py::handle out, py::handle total,
          py::handle init, py::handle heads, py::handle keys, py::handle mask) {
  const std::optional<operation> chosen = operation_of(op, is_fast);
  if (!chosen) {
    throw py::value_error(is_fast ? "only op='sum' can be fast"
                                  : "op must be 'sum', 'prod', 'min', 'max', 'and', 'or' or 'xor'");
  }
  if (!axis.is_none() + !heads.is_none() + !keys.is_none() > 1)
    throw py::value_error("heads, keys and several dimensions cannot be combined");

  scan_buffers buffers;
  buffers.in = elements_of(values, "the input");
  buffers.out = elements_of(out, "the result");
  buffers.total = elements_of(total, "the result");
  buffers.init = elements_of(init, "init");
  buffers.heads = keys.is_none() ? elements_of(heads, "heads") : elements_of(keys, "keys");
  buffers.heads.are_truths = !heads.is_none() && size_of(buffers.heads.type) > 1;
  buffers.skipped = static_cast<const std::uint8_t*>(elements_of(mask, "the mask").data);

  const bool reduces = form == "reduce";
  const scan_kind kind = form == "inclusive" ? scan_kind::inclusive : scan_kind::exclusive;
  scan_spec spec{number_arithmetic{*chosen, (reduces ? buffers.total : buffers.out).type}, {}};
  std::vector<std::ptrdiff_t> in_strides, out_strides;
  if (!axis.is_none()) {
    in_strides = place(values, buffers.in, buffers.in_at);
    if (!reduces) out_strides = place(out, buffers.out, buffers.out_at);
    const shapes::lines grid{extents_of(values), axis.cast<std::size_t>()};
    spec.shape = reduces ? scan_shape(shapes::reduction_along{grid}) : shapes::along{kind, grid};
  } else if (reduces) {
    spec.shape = shapes::reduction{};
  } else if (form == "offsets") {
    spec.shape = shapes::offsets{};
  } else if (form == "prefix") {
    const std::span extents = extents_of(values);
    spec.shape = extents.empty() ? scan_shape(shapes::rank_value{})
                                 : shapes::rank_vector{buffers.in.count, kind, extents};
  } else if (!keys.is_none()) {
    spec.shape = shapes::keys{kind, buffers.heads.type};
  } else {
    spec.shape = heads.is_none() ? scan_shape(shapes::flat{kind}) : shapes::segments{kind};
  }
  run({comm_of(comm), {reverse}}, spec, buffers, state_of(state));
}

/// Takes this rank's part in a call, so that all ranks raise `cause`.
void refuse(py::handle comm, std::string_view form, bool reverse, py::handle state,
            const std::string& cause) {
  const scan_shape shape = form == "prefix" ? scan_shape(shapes::rank_value{}) : shapes::flat{};
  run({comm_of(comm), {reverse}}, {{}, shape},
      {.flaw = std::make_exception_ptr(error(errc::invalid_argument, cause))}, state_of(state));
}

/// A `prefix` is all latency, so this takes an int of 64 bits or a float without any array. It
/// returns None for other values, and for a bad operator.
py::object prefix_of_number(py::handle comm, py::handle value, py::handle op, py::handle reverse) {
  const std::optional<operation> chosen = operation_of(op, false);
  const auto sweep = [&]<class T>(T own) {
    T offset{}, total{};
    scan_buffers buffers;
    buffers.in = elements::at(&own, dtype_of<T>);
    buffers.out = elements::at(&offset, dtype_of<T>);
    buffers.total = elements::at(&total, dtype_of<T>);
    run({comm_of(comm), {py::bool_(py::reinterpret_borrow<py::object>(reverse))}},
        {number_arithmetic{*chosen, dtype_of<T>}, shapes::rank_value{}}, buffers, nullptr);
    return py::make_tuple(offset, total);
  };
  if (chosen && PyFloat_CheckExact(value.ptr())) return sweep(PyFloat_AsDouble(value.ptr()));
  if (chosen && PyLong_CheckExact(value.ptr())) {
    int overflows = 0;
    const long long number = PyLong_AsLongLongAndOverflow(value.ptr(), &overflows);
    if (overflows == 0) return sweep(number);
  }
  return py::none();
}

void raise_in_python(const error& failure) {
  constexpr std::array codes{
      "invalid_argument", "unsupported", "result_overflow", "input_overflow", "init_overflow",
      "exception",        "mpi"};
  std::string message = failure.what();
  if (message.ends_with(advice_to_wrap))
    message.replace(message.size() - advice_to_wrap.size(), std::strlen("fast_plus"), "fast=True");
  if (message.contains("the calls differ: the type is"))
    message += "; pass the same dtype= on every rank (without it, an empty list is float64)";
  if (message.contains("the calls differ: the type of the keys"))
    message += "; make them arrays of one dtype on every rank";
  const auto unless_negative = [](std::int64_t number) {
    return number < 0 ? py::object(py::none()) : py::int_(number);
  };
  const py::object raised = error_class(message);
  raised.attr("code") = codes.at(static_cast<std::size_t>(failure.code()) - 1);
  raised.attr("rank") = unless_negative(failure.rank());
  raised.attr("index") = unless_negative(failure.index());
  PyErr_SetObject(error_class.ptr(), raised.ptr());
}

/// Handles tell the families of MPI apart, and two copies of Open MPI. Versions tell those of MPICH
/// apart. Neither needs MPI to have started.
void require_one_mpi(const py::module_& mpi) {
  std::array<char, 16384> version{};  // the longest of any MPI, since the call may go to mpi4py's
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  MPI_Comm world = MPI_COMM_WORLD;
  if (mpi.attr("_sizeof")(comm_class).cast<std::size_t>() == sizeof(MPI_Comm) &&
      comm_of(mpi.attr("COMM_WORLD")) == world &&
      mpi.attr("Get_library_version")().cast<std::string>().starts_with(version.data()))
    return;
  throw py::import_error(
      "distscan was built with " DISTSCAN_MPI_NAME ", and mpi4py has another MPI library, " +
      std::string(py::str(mpi.attr("get_vendor")()[py::int_(0)])) +
      "; install distscan again with pip, and give it "
      "-C cmake.define.MPI_CXX_COMPILER=PATH_OF_MPICXX if it does not find that library itself");
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  const py::module_ mpi = py::module_::import("mpi4py.MPI");
  comm_class = py::object(mpi.attr("Comm")).release();
  address_of = py::object(mpi.attr("_addressof")).release();
  require_one_mpi(mpi);

  error_class = py::object(py::module_::import("distscan._error").attr("Error")).release();
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const error& failure) {
      raise_in_python(failure);
    }
  });
  py::class_<scan_state>(module, "State").def(py::init());
  module.def("scan", scan).def("refuse", refuse).def("prefix_of_number", prefix_of_number);
  module.attr("version") = DISTSCAN_VERSION;
}

}  // namespace distscan::bindings
