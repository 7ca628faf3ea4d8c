# libFuzzer targets, under ASan and UBSan. fuzz/run builds and runs them.
#
# Only the code that reads files is compiled here, with clang. The rest comes from the release build.
cmake_minimum_required(VERSION 3.25)
project(robam_fuzz LANGUAGES CXX)

set(root ${PROJECT_SOURCE_DIR}/..)
set(release ${root}/build/release)
set(CMAKE_CXX_STANDARD 20)
set(sanitizers address,undefined,float-cast-overflow)
add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link,${sanitizers}
  -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
include_directories(${root}/include ${root}/src ${release}/generated)

include(${root}/cmake/dependencies.cmake)
find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
pkg_check_modules(libzip REQUIRED IMPORTED_TARGET libzip)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/src/io/*.cc)
list(FILTER sources EXCLUDE REGEX "/(export|weight_files|glyph|font)[^/]*$")  # No parsers of ours.
add_library(formats OBJECT ${sources})
add_library(model OBJECT ${root}/src/core/safetensors.cc ${root}/src/patterns/pairs.cc
  ${root}/src/model/model_file.cc ${root}/src/model/model.cc)
set_target_properties(formats model PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

foreach(name array picture text pairs model)
  add_executable(${name}_fuzzer ${name}_fuzzer.cc)
  # The release library's merged objects define the model's code too. The first definition wins.
  target_link_options(${name}_fuzzer PRIVATE
    -fsanitize=fuzzer,${sanitizers} LINKER:--allow-multiple-definition)
  target_link_libraries(${name}_fuzzer PRIVATE formats model ${release}/librobam.a
    PkgConfig::lapacke PkgConfig::openblas hwy::hwy fmt::fmt PNG::PNG JPEG::JPEG PkgConfig::libzip
    PkgConfig::clp PkgConfig::coinutils ZLIB::ZLIB)
endforeach()
