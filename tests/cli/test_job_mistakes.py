"""A job with a wrong member does not compile, and the compiler says what to write."""

import subprocess

from conftest import ROOT, unsanitized

MISTAKES = {
    "void reduce(Key, int&) const;": "reduce must be",
    "void combine(Key) const;": "combine must be",
    "void map_block(int) const;": "map_block must be",
    "void setup();": "setup must be",
    "template <class T> void cleanup(T, T);": "cleanup must be",
    "void partition(Key, int) const;": "partition must be",
    "static constexpr int group_by = 1;": "group_by is how many",
    "Value fold(Value, Value) const;": "fold must be static",
    "static constexpr auto fold = splitmr::sum;": "add such values in reduce()",
}


@unsanitized
def test_each_mistake_gets_its_own_message(here):
    source = "#include <splitmr/splitmr.h>\n"
    for n, member in enumerate(MISTAKES):
        source += f"""
            struct Job{n} {{
              using Key = std::string_view;
              using Value = double;
              void map(splitmr::Record, splitmr::Emitter<Job{n}>&) const;
              {member}
            }};
            auto result{n} = splitmr::run_sequential(Job{n}(), {{}});"""
    includes = [f"-I{ROOT / library / 'include'}" for library in ("formats", "runtime")]
    command = ["c++", "-std=c++20", "-fsyntax-only", *includes, here.write("job.cpp", source)]
    errors = subprocess.run(command, capture_output=True, text=True).stderr.splitlines()
    failed = "\n".join(line for line in errors if "error: static" in line)
    assert [told for told in MISTAKES.values() if told not in failed] == []
