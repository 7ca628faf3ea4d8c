cmake_minimum_required(VERSION 3.25)
project(robam VERSION 0.1.0 DESCRIPTION "Robust bidirectional associative memory" LANGUAGES CXX)

option(ROBAM_BUILD_TESTS "Build the C++ tests" ${PROJECT_IS_TOP_LEVEL})
option(ROBAM_BUILD_BENCHMARKS "Build the benchmarks" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Fused multiply-adds appear only where a kernel asks for them, so that scalar code rounds the
# same way on every target.
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -ffp-contract=off)

include(cmake/dependencies.cmake)

# Collects the sources of the given folders.
function(robam_sources result)
  list(TRANSFORM ARGN APPEND /*.cc OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

robam_sources(sources src/kernels src/core src/memory src/attack src/train src/study)
add_library(robam STATIC ${sources})
add_library(robam::robam ALIAS robam)
target_compile_features(robam PUBLIC cxx_std_20)
target_compile_definitions(robam PRIVATE ROBAM_VERSION="${PROJECT_VERSION}" HWY_WANT_AVX3_DL)
target_include_directories(robam PUBLIC include PRIVATE src)
target_link_libraries(robam PRIVATE
  PkgConfig::lapacke PkgConfig::openblas PkgConfig::clp hwy::hwy Boost::headers fmt::fmt
  nlohmann_json::nlohmann_json ZLIB::ZLIB Threads::Threads)

if(ROBAM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
