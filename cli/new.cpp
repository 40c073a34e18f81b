// splitmr new: copies a starter job out of cli/starters/, which is built into the program.
#include <fcntl.h>
#include <fmt/format.h>
#include <splitmr/detail/console.h>
#include <splitmr/detail/folder.h>
#include <splitmr/printable.h>

#include <cerrno>
#include <filesystem>

#include "cli/commands.h"
#include "cli/own_files.h"

namespace splitmr::cli {
namespace {

namespace fs = std::filesystem;

struct StarterFile {
  std::string_view language;  // empty if every starter has the file
  std::string_view name;
  std::string_view text;
};

constexpr StarterFile starter_files[] = {
#include "starter_files.inc"
};

std::string filled_in(std::string text) {
  const auto fill = [&](std::string_view blank, const std::string& with) {
    if (const std::size_t at = text.find(blank); at != text.npos)
      text.replace(at, blank.size(), with);
  };
  fill("@PACKAGE_FOLDER@", package_folder());
  fill("\"@PYTHON_FOLDER@\"", in_quotes(python_folder()));
  return text;
}

void check_way_is_clear(const std::string& folder, const std::vector<StarterFile>& files) {
  for (const StarterFile& file : files) {
    const std::string path = join_path(folder, file.name);
    if (!link_status_of(path)) continue;
    throw Error(fmt::format("{} exists already, so nothing was written. Name a new folder.",
                            printable(path)));
  }
}

void make_folder(const std::string& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error) return;
  errno = error.value();
  throw_system_error("make the folder", folder);
}

// Writes all of the files, or none.
void write_files(const std::string& folder, const std::vector<StarterFile>& files) {
  std::vector<std::string> made;
  try {
    for (const StarterFile& starter : files) {
      const std::string path = join_path(folder, starter.name);
      const mode_t mode = starter.text.starts_with("#!") ? 0777 : 0666;
      File file(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode), path);
      if (!file.is_open()) throw_system_error("create", path);
      made.push_back(path);
      file.write(filled_in(std::string(starter.text)));
      file.close();
    }
  } catch (...) {
    for (const std::string& path : made) std::remove(path.c_str());
    throw;
  }
}

std::string commands_to_run(std::string_view language) {
  if (language == "python") {
    return fmt::format(
        "  ./test_job.py\n  {0} python job.py input.txt -\n  {0} check python job.py input.txt\n",
        program_word());
  }
  if (language == "streaming") {
    return fmt::format(
        "  ./test_job.py\n"
        "  {} streaming -input input.txt -output - -mapper ./mapper.py -reducer ./reducer.py\n",
        program_word());
  }
  std::string commands =
      "  cmake -S . -B build\n  cmake --build build -j\n"
      "  ctest --test-dir build --output-on-failure\n  build/job input.txt -\n";
  // A job links splitmr's libraries, so it needs the compiler and packages that they were built
  // with.
  constexpr const char* conda = SPLITMR_CONDA;
  if (*conda == '\0') return commands;
  return fmt::format("  export PATH={0}/bin:\"$PATH\" CMAKE_PREFIX_PATH={0}\n{1}",
                     shell_word(conda), commands);
}

std::string what_to_do_next(const std::string& folder, std::string_view language) {
  if (language == "cpp" && !status_of(join_path(package_folder(), "splitmrConfig.cmake"))) {
    return "This splitmr came without its C++ libraries, so the job cannot be built with it.\n"
           "For C++, get splitmr's source, run scripts/demo there, and use its build/splitmr new.\n"
           "A job in Python needs nothing more: add --python, and name another folder.\n";
  }
  return fmt::format("To test it and run it:\n\n  cd {}\n{}",
                     shell_word(folder.starts_with('-') ? "./" + folder : folder),
                     commands_to_run(language));
}

}  // namespace

int new_job(const Arguments& arguments) {
  CommandLine line(
      {"splitmr new [--python | --streaming] DIR",
       "Writes a working word count in DIR, with a test and sample input, and prints the commands "
       "to run it. The default language is C++. It never overwrites a file.",
       "splitmr new my-job\nsplitmr new --python my-script\nsplitmr new --streaming my-scripts"});
  std::string language = "cpp";
  const auto choose = [&](const char* name, const char* help) -> Option {
    return {name, "", help, [&, name](const std::string& /*none*/) { language = name; }};
  };
  line.add("Language (default: C++)",
           {choose("python", "a Python class with a mapper, a combiner and a reducer"),
            choose("streaming", "two Python scripts, for Hadoop Streaming")});
  const Arguments folders = line.parse(arguments, 1);
  const std::string& folder = folders.front();
  if (folders.size() > 1 || folder.empty()) {
    throw UsageError("new takes the name of one folder. Put a name with spaces in quotes.");
  }

  std::vector<StarterFile> files;
  std::string names;
  for (const StarterFile& file : starter_files) {
    if (!file.language.empty() && file.language != language) continue;
    files.push_back(file);
    names += fmt::format("{}{}", names.empty() ? "" : ", ", file.name);
  }
  make_folder(folder);
  check_way_is_clear(folder, files);
  write_files(folder, files);
  print(fmt::format("Wrote a word count in {}: {}.\n{}", printable(folder), names,
                    what_to_do_next(folder, language)));
  return 0;
}

}  // namespace splitmr::cli
