find_package(GTest REQUIRED)

# One test program per folder, so that work on one layer builds only its own tests.
file(GLOB sources CONFIGURE_DEPENDS */*_test.cc)
list(TRANSFORM sources REPLACE ".*/([^/]+)/[^/]+$" "\\1" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)
foreach(folder IN LISTS folders)
  robam_sources(sources ${folder})
  add_executable(${folder}_test ${sources})
  # The tests check results, so compiling them quickly matters more than running them quickly.
  target_compile_options(${folder}_test PRIVATE -Og)
  target_compile_definitions(${folder}_test PRIVATE ROBAM_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  target_include_directories(${folder}_test PRIVATE . ../src)
  target_link_libraries(${folder}_test PRIVATE
    robam::robam $<TARGET_NAME_IF_EXISTS:robam_media> hwy::hwy fmt::fmt nlohmann_json::nlohmann_json GTest::gtest_main)
  add_test(NAME ${folder} COMMAND ${folder}_test --gtest_brief=1)
endforeach()
