# Finds the system's libraries; nothing is downloaded. If any is missing, the error names them all,
# with the command that installs them.
find_package(Threads REQUIRED)
find_package(PkgConfig QUIET)

set(missing_names "")
set(missing_packages "")
# `name` is as find_package knows it, or pkg-config:MODULE.
macro(robam_require name debian_package)
  if("${name}" MATCHES "^pkg-config:(.*)")
    set(library ${CMAKE_MATCH_1})
    if(PkgConfig_FOUND)
      pkg_check_modules(${library} QUIET IMPORTED_TARGET ${library})
    endif()
  else()
    set(library ${name})
    find_package(${library} QUIET ${ARGN})
  endif()
  if(NOT ${library}_FOUND)
    list(APPEND missing_names ${library})
    list(APPEND missing_packages ${debian_package})
  endif()
endmacro()

robam_require(PkgConfig pkg-config)
robam_require(pkg-config:openblas libopenblas-pthread-dev)
# Debian keeps LAPACKE apart, and others build it into OpenBLAS.
find_file(ROBAM_LAPACKE_HEADER lapacke.h PATHS ${openblas_INCLUDE_DIRS} NO_DEFAULT_PATH NO_CACHE)
set(algebra PkgConfig::openblas)
if(NOT ROBAM_LAPACKE_HEADER)
  list(PREPEND algebra PkgConfig::lapacke)
  robam_require(pkg-config:lapacke liblapacke-dev)
endif()
robam_require(pkg-config:clp "coinor-libclp-dev;libbz2-dev")
robam_require(pkg-config:coinutils coinor-libcoinutils-dev)
robam_require(hwy libhwy-dev)
robam_require(Boost libboost-dev CONFIG)
robam_require(fmt libfmt-dev)
robam_require(nlohmann_json nlohmann-json3-dev)
robam_require(ZLIB zlib1g-dev)
robam_require(pkg-config:libutf8proc libutf8proc-dev)
robam_require(CLI11 libcli11-dev)
robam_require(PNG libpng-dev)
robam_require(JPEG libjpeg-dev)
robam_require(GIF libgif-dev 5.1)
robam_require(TIFF libtiff-dev 4.5)
robam_require(pkg-config:libwebp libwebp-dev)
robam_require(Freetype libfreetype-dev)
robam_require(pkg-config:libzip libzip-dev)
if(ROBAM_BUILD_TESTS)
  robam_require(GTest "libgtest-dev;libgmock-dev")
endif()
if(ROBAM_BUILD_BENCHMARKS)
  robam_require(benchmark libbenchmark-dev)
endif()
if(ROBAM_BUILD_PYTHON)
  robam_require(Python python3-dev 3.11 COMPONENTS Interpreter Development.Module)
endif()

if(missing_names)
  list(JOIN missing_names ", " missing_names)
  list(JOIN missing_packages " " missing_packages)
  # CMake wraps the lines of a message unless they begin with a space.
  message(FATAL_ERROR
    " robam cannot be built without: ${missing_names}\n"
    " On Debian or Ubuntu, run:\n"
    "     sudo apt-get install ${missing_packages}\n"
    " Elsewhere, take the libraries from conda-forge, with the file in robam's source:\n"
    "     conda env create -f environment.yml && conda activate robam")
endif()

# The sources take fmt::format from the light fmt/core.h, where later releases have it on request.
if(fmt_VERSION VERSION_GREATER_EQUAL 11)
  add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)
endif()
