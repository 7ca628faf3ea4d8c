# robam_bench times single kernels and routines under Google Benchmark.
find_package(benchmark REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *_bench.cc)
add_executable(robam_bench ${sources})
target_include_directories(robam_bench PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(robam_bench PRIVATE
  robam::robam robam::media benchmark::benchmark_main PkgConfig::openblas)

# robam_worker is what bench/run times in the library itself.
add_executable(robam_worker contenders/worker.cc)
set_target_properties(robam_worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(robam_worker PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(robam_worker PRIVATE robam::robam)
