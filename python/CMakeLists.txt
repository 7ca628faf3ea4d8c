# The extension robam._core: the bindings, both libraries and the command.
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT nanobind_ROOT)
  message(FATAL_ERROR " The extension needs nanobind. Run:\n"
    "     ${Python_EXECUTABLE} -m pip install nanobind")
endif()
find_package(nanobind CONFIG REQUIRED)

robam_sources(sources bindings)
nanobind_add_module(robam_python NB_SUPPRESS_WARNINGS ${sources} $<TARGET_OBJECTS:robam_commands>)
set_target_properties(robam_python PROPERTIES
  OUTPUT_NAME _core UNITY_BUILD ON INSTALL_RPATH_USE_LINK_PATH ON)
target_compile_options(nanobind-static PRIVATE -w)
target_include_directories(robam_python PRIVATE ../include)

# In a Python process another package may have loaded a BLAS first. It would capture our calls and
# change our rounding, and we would set its threads to one. So the extension has a private copy, and
# links robam's archives by file, which leaves out the shared OpenBLAS that they ask for.
set(archives "")
foreach(target IN LISTS algebra)
  string(REPLACE "PkgConfig::" "" name ${target})
  find_library(ROBAM_STATIC_${name} lib${name}.a HINTS ${${name}_LIBRARY_DIRS})
  if(NOT ROBAM_STATIC_${name})
    message(FATAL_ERROR " The extension needs the static library lib${name}.a. Run:\n"
      "     sudo apt-get install libopenblas-pthread-dev liblapacke-dev\n"
      " or build in the conda environment of environment.yml.")
  endif()
  list(APPEND archives ${ROBAM_STATIC_${name}})
endforeach()

set(others "")
foreach(target robam robam_media robam_commands)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  list(APPEND others ${libraries})
endforeach()
list(REMOVE_ITEM others robam::robam robam::media ${algebra})
add_dependencies(robam_python robam robam_media)
target_link_libraries(robam_python PRIVATE
  $<TARGET_FILE:robam_media> $<TARGET_FILE:robam> ${archives} gfortran ${others})
target_link_options(robam_python PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-Bsymbolic,--as-needed
  LINKER:--undefined=dgetrf_,--undefined=dgetrs_)
set_target_properties(robam_python PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

install(TARGETS robam_python DESTINATION robam COMPONENT python EXCLUDE_FROM_ALL)
install(FILES _robam_command.py DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY robam DESTINATION . COMPONENT python EXCLUDE_FROM_ALL PATTERN __pycache__ EXCLUDE)
