find_package(benchmark REQUIRED)

# benchmark_main is used only if micro.cpp has no main() of its own.
splitmr_add_inside_program(micro micro.cpp benchmark::benchmark_main)
