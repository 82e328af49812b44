#include "harness.hpp"

#include <boost/mpi/environment.hpp>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

#include "arrays/hdf5/hdf5.hpp"
#include "job.hpp"

namespace distscan::tool {

namespace fs = std::filesystem;

void tool_test::SetUp() {
  fs::current_path(ranks.led([] {
    std::string pattern = fs::temp_directory_path() / "distscan-test-XXXXXX";
    check_call(mkdtemp(pattern.data()) != nullptr, pattern, "create it");
    return pattern;
  }));
  setenv("TMPDIR", fs::current_path().c_str(), 1);
}

void tool_test::TearDown() {
  const fs::path directory = fs::current_path();
  fs::current_path(directory.parent_path());
  setenv("TMPDIR", directory.parent_path().c_str(), 1);
  ranks.agree();
  ranks.led([&] {
    for (const auto& entry : fs::directory_iterator(directory)) {
      EXPECT_NE(entry.path().extension(), ".tmp") << "a temporary file was left";
    }
    fs::remove_all(directory);
  });
}

void tool_test::put(const std::string& name, const std::string& bytes) {
  ranks.agree();
  ranks.led([&] { std::ofstream(name, std::ios::binary) << bytes; });
}

std::string tool_test::get(const std::string& name) {
  return (std::ostringstream() << std::ifstream(name, std::ios::binary).rdbuf()).str();
}

std::string tool_test::run(const std::string& arguments) {
  std::istringstream line("distscan --quiet " + arguments);
  const std::vector<std::string> words{std::istream_iterator<std::string>(line), {}};
  std::vector<const char*> argv(words.size());
  std::ranges::transform(words, argv.begin(), &std::string::c_str);
  ranks.agree();
  try {
    run_job(ranks, parse_command_line(static_cast<int>(argv.size()), argv.data()));
    status = 0;
    return "";
  } catch (const failure& failed) {
    status = failed.status;
    return failed.what();
  }
}

std::string tool_test::scan(const std::string& bytes, const std::string& options,
                            const std::string& type, const std::string& out_type) {
  put("in." + type, bytes);
  const std::string message = run("in." + type + " -o out." + out_type + " " + options);
  return message.empty() ? get("out." + out_type) : "error: " + message;
}

std::string npy_with(const std::string& header, const std::string& data, int version) {
  const std::string length = bytes_of<std::size_t>({header.size()}).substr(0, version == 1 ? 2 : 4);
  return std::string("\x93NUMPY") + static_cast<char>(version) + '\0' + length + header + data;
}

std::string npy(const std::string& type, const std::string& shape, const std::string& data,
                bool fortran_order) {
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}", type,
                                   fortran_order ? "True" : "False", shape);
  header.resize(117, ' ');
  return npy_with(header + '\n', data);
}

}  // namespace distscan::tool

// A failure on any rank fails the launcher.
int main(int argc, char** argv) {
  distscan::tool::start_hdf5();
  const boost::mpi::environment mpi;
  GTEST_FLAG_SET(brief, true);
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
