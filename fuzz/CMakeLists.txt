# libFuzzer targets, under ASan and UBSan, on a copy of the libraries that clang compiles for them.
# fuzz/run builds and runs them.
cmake_minimum_required(VERSION 3.25)
project(robam_fuzz LANGUAGES CXX)

set(sanitizers address,undefined,float-cast-overflow)
add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,${sanitizers}
  -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
set(CMAKE_BUILD_TYPE None)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 40)
add_subdirectory(.. robam EXCLUDE_FROM_ALL)
# It parses nothing, and clang takes many minutes to instrument its unrolled adders.
set_property(SOURCE ../src/kernels/bits/bit_table.cc TARGET_DIRECTORY robam
  APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=all)
find_package(fmt REQUIRED)

foreach(name array picture text pairs model)
  add_executable(${name}_fuzzer ${name}_fuzzer.cc)
  target_include_directories(${name}_fuzzer PRIVATE ../src)
  target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer,${sanitizers})
  target_link_libraries(${name}_fuzzer PRIVATE robam::media fmt::fmt)
endforeach()
