cmake_minimum_required(VERSION 3.25)
project(robam VERSION 0.2.0 DESCRIPTION "Robust bidirectional associative memory" LANGUAGES CXX)

option(ROBAM_BUILD_TESTS "Build the C++ tests" ${PROJECT_IS_TOP_LEVEL})
option(ROBAM_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(ROBAM_BUILD_PYTHON "Build the Python extension; pip turns this on" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# A build without a preset, such as pip's, gets the flags that the release preset is tested with.
if(PROJECT_IS_TOP_LEVEL AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU"
    AND CMAKE_CXX_FLAGS_RELEASE STREQUAL "-O3 -DNDEBUG")
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -fvect-cost-model=dynamic")
endif()
# Fused multiply-adds appear only where a kernel asks for them, so that scalar code rounds the
# same way on every target.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
# Judging a cue is many small calls on small structs. GCC would not inline those in code that may go
# into a shared library, and on x86 it would clear the structs with the slow `rep stos`.
add_compile_options(-fno-semantic-interposition)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64"
    AND CMAKE_CXX_FLAGS_RELEASE)
  string(APPEND CMAKE_CXX_FLAGS_RELEASE " -mmemset-strategy=vector_loop:1024:noalign,libcall:-1:noalign")
endif()

include(cmake/dependencies.cmake)

# Collects the sources of the given folders.
function(robam_sources result)
  list(TRANSFORM ARGN APPEND /*.cc OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

robam_sources(sources src/kernels src/core src/patterns src/search src/space src/coding src/memory
  src/verdict src/model src/recall src/attack src/train src/edit src/certify src/exchange/import src/study)
list(FILTER sources EXCLUDE REGEX "/study_data\\.cc$")  # It reads files, so it is in robam::media.
add_library(robam STATIC ${sources})
add_library(robam::robam ALIAS robam)
target_compile_features(robam PUBLIC cxx_std_20)
target_compile_definitions(robam PRIVATE ROBAM_VERSION="${PROJECT_VERSION}")
# Highway compiles a kernel's file once for each instruction set, so these cannot be merged with
# others. The kernels keep arrays of vectors, which rules out the sizeless vectors of SVE.
robam_sources(kernels src/kernels)
set_source_files_properties(${kernels} PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS "HWY_WANT_AVX3_DL;HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
target_include_directories(robam PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE src)
# Programs that link the installed library do not need those that are only headers.
target_link_libraries(robam PRIVATE
  ${algebra} PkgConfig::clp PkgConfig::coinutils PkgConfig::libutf8proc hwy::hwy $<BUILD_INTERFACE:Boost::headers> fmt::fmt
  $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> ZLIB::ZLIB Threads::Threads)

include(cmake/media.cmake)

# The command's objects also go into the Python extension, which is how a wheel provides it.
robam_sources(sources cli)
list(FILTER sources EXCLUDE REGEX "/main\\.cc$")
add_library(robam_commands OBJECT ${sources})
# The command only parses and prints, and CLI11 is slow to optimise.
target_compile_options(robam_commands PRIVATE -O1)
target_include_directories(robam_commands PRIVATE cli)
target_link_libraries(robam_commands PUBLIC
  robam::robam robam::media CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json)
add_executable(robam_cli cli/main.cc)
set_target_properties(robam_cli PROPERTIES OUTPUT_NAME robam)
target_link_libraries(robam_cli PRIVATE robam_commands)

include(cmake/install.cmake)

if(ROBAM_BUILD_PYTHON)
  add_subdirectory(python)
endif()

if(ROBAM_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()

if(ROBAM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
