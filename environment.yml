# Everything needed to build and test robam on a Linux without apt:
#
#   conda env create -f environment.yml && conda activate robam
#   pip install .     # the Python package and the command; or build with CMake as usual
name: robam
channels:
  - conda-forge
  - nodefaults
dependencies:
  - cxx-compiler
  - fortran-compiler  # Only for libgfortran, which the static OpenBLAS needs.
  - cmake>=3.25
  - ninja
  - pkg-config
  - openblas
  - libhwy
  - coin-or-clp
  - libboost-devel
  - fmt
  - nlohmann_json
  - cli11
  - zlib
  - bzip2
  - libpng
  - libjpeg-turbo
  - giflib
  - libtiff>=4.5
  - libwebp-base
  - libutf8proc
  - libzip
  - freetype
  - python>=3.11
  - pip
  - numpy>=2
  - joblib
  # For the tests.
  - gtest
  - gmock
  - iverilog
  - yosys
  - valgrind
  - verilator
  - fonttools
  - pytest
  - pillow
  - py-opencv
  - tifffile
  - safetensors
