# robam_bench: single kernels and routines under Google Benchmark.
find_package(benchmark REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *_bench.cc)
add_executable(robam_bench ${sources})
target_include_directories(robam_bench PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(robam_bench PRIVATE robam::robam robam::media benchmark::benchmark_main
  PkgConfig::openblas)
