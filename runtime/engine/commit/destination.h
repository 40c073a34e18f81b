// Where a job's output goes, and in what form.
#pragma once

#include <splitmr/codec.h>
#include <splitmr/output_format.h>

#include <memory>
#include <optional>
#include <string>

namespace splitmr {

struct Destination {
  std::string path;  // a new folder or file, or "-"
  std::shared_ptr<const OutputFormat> format;
  Codec codec = Codec::none;
  bool overwrite = false;
  bool sync = true;
  bool is_file = false;
  // It is what one attempt on a cluster adds to the job's output: some parts, and no _SUCCESS.
  bool is_attempt = false;
  std::string replaced_path;  // the job's own, for such an attempt or a task that is replayed
  std::optional<std::string> header;  // in place of the format's, for such an attempt
  bool is_between_steps = false;
  std::string marker_text;  // the contents of _SUCCESS

  bool is_standard_output() const { return path == "-"; }
  bool joins_parts() const { return is_file || is_standard_output(); }
  // Whether splitmr itself reads the parts one after another. If so, the parts of a job with no
  // reduces are numbered in input order. Otherwise they have their maps' numbers, as in Hadoop.
  bool keeps_input_order() const { return joins_parts() || is_between_steps; }
};

}  // namespace splitmr
