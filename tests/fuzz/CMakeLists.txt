# Each file here is a libFuzzer program: size_parser.cpp becomes fuzz_size_parser.
file(GLOB fuzzers CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM name)
  splitmr_add_inside_program(fuzz_${name} ${source} splitmr_engine -fsanitize=fuzzer)
  add_test(NAME fuzz/${name} COMMAND fuzz_${name} -max_total_time=15)
endforeach()
