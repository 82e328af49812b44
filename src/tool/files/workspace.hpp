// The files of a job. Nothing reaches the output's name until all of it is safely written.
#pragma once

#include <filesystem>
#include <memory>

#include "files/input_file.hpp"
#include "files/temporary.hpp"

namespace distscan::tool {

/// Every function but the accessors is collective.
class workspace {
 public:
  /// The path `-` is standard input or output. `reads_back` says that writing the output involves
  /// reading it, so that even /dev/null needs a temporary file.
  workspace(team& ranks, const std::vector<std::string>& inputs, const std::string& output,
            bool reads_back);

  /// Both allow access at any offset from any rank: pipes go through temporary files. The input is
  /// the first of a series.
  const file& input() const { return first_input_; }
  const file& output() const { return draft_ ? draft_->contents : device_; }

  const std::vector<input_file>& inputs() const { return inputs_; }

  /// Of all inputs together.
  std::uint64_t input_size() const;

  /// Fails if an input has changed. The ranks must know that it has not before they act on what
  /// each has read of its header.
  void check_input() const;

  /// The regular file that `commit` will create or replace, if there is one.
  const std::filesystem::path& target() const { return target_; }

  /// A file for data between two passes.
  std::unique_ptr<temporary> scratch() const;

  /// Ends a pass: what any rank wrote to `written`, all can now read.
  void publish(const file& written) const;

  /// Drops what was written to the output.
  void start_again();

  /// Puts the output under its name, or sends it down its pipe.
  void commit();

 private:
  void add_input(const std::string& path, bool is_alone);
  void open_output(bool reads_back);
  void open_draft();

  team& ranks_;
  std::string output_name_;
  std::filesystem::path target_;
  std::filesystem::path scratch_directory_;
  std::unique_ptr<temporary> spooled_input_;
  std::unique_ptr<temporary> draft_;
  std::vector<input_file> inputs_;
  file first_input_, device_;
};

}  // namespace distscan::tool
