# robam::media: pattern files, pictures and reports. It is a library of its own so that a program
# linking only robam::robam needs no picture, zip or font library.

# Compiles the built-in data and the Verilog in: each file becomes one {name, bytes} initializer.
set(embedded "")
foreach(file data/letters-a.png data/letters-b.png data/letters.txt data/hanzi-a.png
    data/hanzi-b.png data/hanzi.txt data/shen-cruz-a.txt data/shen-cruz-b.txt
    src/exchange/export/verilog/robam.v src/exchange/export/verilog/robam_axis.v
    src/exchange/export/verilog/robam_tb.v)
  cmake_path(GET file FILENAME name)
  set(path ${CMAKE_CURRENT_LIST_DIR}/../${file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(SIZE ${path} size)
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes ${bytes})
  string(APPEND embedded "{\"${name}\", {\"${bytes}\", ${size}}},\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/builtin_data.inc CONTENT "${embedded}" @ONLY)

robam_sources(sources src/io src/exchange/export src/report)
add_library(robam_media STATIC ${sources} src/exchange/weight_files.cc src/study/papers/study_data.cc)
add_library(robam::media ALIAS robam_media)
target_include_directories(robam_media PRIVATE src ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(robam_media PUBLIC robam::robam PRIVATE
  fmt::fmt PNG::PNG JPEG::JPEG GIF::GIF TIFF::TIFF PkgConfig::libwebp Freetype::Freetype
  PkgConfig::libzip ZLIB::ZLIB $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
