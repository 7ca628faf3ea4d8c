# Builds against an installed robam:
#   cmake -S examples/cpp -B build/example -DCMAKE_PREFIX_PATH=<prefix> && cmake --build build/example
cmake_minimum_required(VERSION 3.25)
project(robam_example LANGUAGES CXX)

find_package(robam 0.2 REQUIRED)
add_executable(recall recall.cc)
target_link_libraries(recall PRIVATE robam::robam)
