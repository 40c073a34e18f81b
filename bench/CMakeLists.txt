find_package(benchmark REQUIRED)

# benchmark_main is used only if micro.cpp has no main() of its own.
splitmr_add_inside_program(micro micro.cpp splitmr::splitmr benchmark::benchmark_main)

foreach(job readme_job textbook_job)
  add_executable(${job} ${job}.cpp)
  target_link_libraries(${job} PRIVATE splitmr::splitmr)
endforeach()
