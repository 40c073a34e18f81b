// From Hadoop's keys to the plain options that the rest of splitmr takes.
#include "engine/job/step.h"

#include <fmt/format.h>
#include <splitmr/detail/folder.h>
#include <splitmr/detail/format_names.h>
#include <splitmr/printable.h>

#include "engine/commit/output_folder.h"
#include "engine/threads/machine.h"

namespace splitmr {
namespace {

std::shared_ptr<const InputFormat> choose_format(const JobSpec& spec, Step& step) {
  const Settings& settings = spec.settings;
  const LineOptions& lines = step.lines;
  const std::string name = settings.text(keys::input_format);
  TableOptions table = spec.table;
  table.repeats_header = step.is_streaming;
  if (spec.select.is_set() || !table.fields.empty()) {
    step.selection = std::make_shared<Selection>(spec.select, table);
    step.resources.own_memory += step.selection->memory();
  }
  if (!spec.record_start.empty()) {
    table.refuse_for_plain_text("under --record-start, the input");
    if (name == "text" && lines.delimiter.empty()) return record_start_format(spec.record_start);
    throw UsageError(
        "--record-start joins lines of plain text. Leave out --input-format and --delimiter.");
  }
  if (name == "csv") return csv_format(table);
  step.listing.parquet = name == "parquet"                     ? ParquetFiles::all
                         : name == "text" || name == "combine" ? ParquetFiles::marked
                                                               : ParquetFiles::none;
  if (name == "parquet") return parquet_format(table);
  if ((spec.format_by_suffix || spec.select.is_set()) && !settings.is_set(keys::input_format))
    return format_by_file(text_format(lines), table, true);
  if (name == "jsonl" && table.has_header.value_or(false))
    throw UsageError("JSON Lines has no header. Leave out --header.");
  if (name == "jsonl") return jsonl_format(table);
  table.refuse_for_plain_text("the input");
  if (name == "wholefile") return wholefile_format();
  if (name == "keyvalue") return keyvalue_format(lines, settings.text(keys::key_value_separator));
  if (name == "nline") return nline_format(lines, settings.number(keys::lines_per_map));
  if (name == "fixed") return fixed_format(settings.number(keys::record_length));
  return format_by_file(name == "combine" ? combine_format(lines) : text_format(lines), table,
                        false);
}

Codec choose_codec(const Settings& settings) {
  if (!settings.flag(keys::compress)) return Codec::none;
  const std::string name = settings.text(keys::compress_codec);
  for (const Codec codec : {Codec::gzip, Codec::bzip2, Codec::zstd, Codec::xz}) {
    if (codec_name(codec) == name) return codec;
  }
  return Codec::deflate;
}

// For -o FILE, whose name must tell the truth about its bytes. `asked` is from --compress.
Codec codec_of_file(const std::string& path, Codec asked) {
  if (const std::string_view format = binary_format_named(path); !format.empty()) {
    throw UsageError(
        fmt::format("-o {}: splitmr does not write {} files. End the name with .txt, .tsv, .csv or "
                    ".jsonl. To compress it, add .gz, .zst, .bz2 or .xz after that.",
                    printable(path), format));
  }
  const Codec named = codec_of(path);
  if (named == Codec::snappy || named == Codec::lz4)
    throw UsageError(
        "splitmr reads Snappy and LZ4, but writes neither. End the name with .zst or .gz.");
  if (asked == Codec::none || asked == named) return named;
  if (named != Codec::none || has_suffix(path, ".txt") || !text_format_named(path).empty()) {
    throw UsageError(fmt::format("-o {}: the job is set to write {}. End the name with {}.",
                                 printable(path), codec_name(asked), codec_suffix(asked)));
  }
  return asked;
}

SparkOptions spark_options(const JobSpec& spec) {
  const Settings& settings = spec.settings;
  const SparkOptions usual;
  const auto cores =
      static_cast<std::int64_t>(spec.slots != 0 ? spec.slots : Machine::here().cores);
  return {settings.number(keys::partition_bytes, usual.max_bytes),
          settings.number(keys::open_cost, usual.open_cost),
          settings.number(
              keys::min_partitions,
              settings.number(keys::leaf_parallelism, settings.number(keys::parallelism, cores))),
          settings.number(keys::max_partitions)};
}

void resolve_input(const JobSpec& spec, Step& step) {
  const Settings& settings = spec.settings;
  step.inputs = spec.inputs;
  step.lines = {.delimiter = settings.text(keys::delimiter),
                .refuses_stray_cr = spec.refuses_stray_cr};
  if (settings.is_set(keys::max_line_length))
    step.lines.max_length = settings.number(keys::max_line_length);
  step.has_own_format = spec.format != nullptr;
  step.format = spec.format ? spec.format : choose_format(spec, step);
  if (spec.select.is_set() && (step.has_own_format || step.format->has_keys())) {
    throw UsageError(
        fmt::format("--field and --where do not work with the {} format.", step.format->name()));
  }
  step.listing = {.recursive = settings.flag(keys::recursive),
                  .ignore_subfolders = settings.flag(keys::ignore_subfolders),
                  .include = spec.include,
                  .exclude = spec.exclude,
                  .encoding = spec.encoding,
                  .parquet = step.listing.parquet,
                  .is_text = step.format->is_text(),
                  .hidden = spec.hidden,
                  .binary = spec.binary,
                  .is_cut_at_nuls = step.lines.delimiter.find('\0') != std::string::npos,
                  .hides_as_spark = spec.planner == Planner::spark};
  step.sizes = {.min = settings.number(keys::min_split),
                .max = settings.number(keys::max_split),
                .block = settings.number(keys::block_size),
                .planner = spec.planner,
                .goal_maps = settings.number(keys::maps, 2),
                .no_split = spec.no_split};
  step.block_size_is_for_all = spec.block_size_is_for_all;
  step.maps = spec.maps;
  if (spec.planner != Planner::spark) return;
  step.sizes.spark = spark_options(spec);
  if (step.format->cutting() != Cutting::by_size) {
    throw UsageError(
        fmt::format("the {} format cuts files by a rule of its own. Leave out --planner spark.",
                    step.format->name()));
  }
  if (step.is_streaming && settings.text(keys::input_format) == "csv")
    throw UsageError(
        "Spark packs several chunks into a split, and a mapper would read a header for each. Leave "
        "out --planner spark.");
}

void resolve_output(const JobSpec& spec, Step& step) {
  const Settings& settings = spec.settings;
  if (spec.top && settings.number(keys::reduces) == 0) {
    throw UsageError("ranking by count needs a reduce, and there are 0. Give --reduces 1.");
  }
  step.top = spec.top;
  if (spec.top && settings.number(keys::reduces) > 1) {
    step.notices.emplace_back(
        "ranked lines make one part, so there is 1 reduce, whatever was asked.");
    step.settings.set(keys::reduces, 1);
  }
  step.reduces = step.settings.number(keys::reduces);
  step.output = {.path = local_path(spec.output),
                 .format = spec.output_format ? spec.output_format
                                              : text_output(settings.text(keys::output_separator)),
                 .codec = choose_codec(settings),
                 .overwrite = spec.overwrite,
                 .sync = spec.sync,
                 .is_file = spec.output_is_file && spec.output != "-"};
  check_output_name(step.output.path);
  if (step.output.is_file) step.output.codec = codec_of_file(spec.output, step.output.codec);
}

}  // namespace

Step make_step(std::shared_ptr<const Program> program, const JobSpec& spec) {
  Step step;
  step.program = std::move(program);
  step.settings = spec.settings;
  if (step.program) {
    step.traits = step.program->traits();
    step.program->configure(step);
  }
  step.notices = spec.settings.check(step.is_streaming);
  step.resources = {spec.threads, spec.memory, spec.own_memory, spec.temp_dir};
  resolve_input(spec, step);
  resolve_output(spec, step);
  step.is_classic = spec.classic;
  step.check_maps = spec.check_maps;
  return step;
}

void Step::set_size(std::string_view key, std::int64_t bytes) {
  settings.set(key, bytes);
  block_size_is_for_all |= key == keys::block_size;
  (key == keys::min_split   ? sizes.min
   : key == keys::max_split ? sizes.max
                            : sizes.block) = settings.number(key);
}

std::string Step::name(std::string_view after) const {
  return index ? fmt::format("step {}{}", *index + 1, after) : "";
}

void Step::drop_combiner() {
  traits.needs_input_order |= traits.folds;
  traits.folds = traits.combines = false;
}

std::string Step::spill_folder() const {
  return output.is_standard_output() ? temp_folder(resources.temp_dir)
                                     : temp_folder(resources.temp_dir, parent_of(output.path));
}

}  // namespace splitmr
