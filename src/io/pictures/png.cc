#include <png.h>

#include "core/reject.h"
#include "io/pictures/decoders.h"
#include "io/pictures/picture.h"
#include "robam/media/pattern_files.h"

namespace robam::io {

// libpng's simplified API is no use for reading: it takes 16-bit samples for linear light and moves
// the middle grey.
Picture DecodePng(const PictureFile& file) {
  const auto fail = [](png_structp png, png_const_charp message) {
    static_cast<const PictureFile*>(png_get_error_ptr(png))->RejectDamage(message);
  };
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, const_cast<PictureFile*>(&file),
                                           fail, [](auto, auto) {});
  png_infop info = png_create_info_struct(png);
  const auto destroy = [&](png_structp* owned) { png_destroy_read_struct(owned, &info, nullptr); };
  const std::unique_ptr<png_structp, decltype(destroy)> owner(&png, destroy);
  if (info == nullptr) throw std::bad_alloc();
  std::string_view rest = file.bytes;
  png_set_read_fn(png, &rest, [](png_structp self, png_bytep out, size_t count) {
    auto& left = *static_cast<std::string_view*>(png_get_io_ptr(self));
    if (TakeBytes(left, out, count) < count) png_error(self, "it ends early");
  });
  png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);             // Ours is on the area.
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);  // Text and profiles.
  png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, png_const_bytep("eXIf"), 1);
  png_read_info(png, info);
  Picture picture = file.Blank(png_get_image_height(png, info), png_get_image_width(png, info));
  if (file.bytes.rfind("\10acTL", file.bytes.size() - rest.size()) != rest.npos)
    file.RejectSeveral();

  png_set_expand_16(png);  // Big-endian samples: grey or RGB, then alpha if there is any.
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);
  Matrix<uint8_t> samples(picture.grey.rows(), png_get_rowbytes(png, info));
  for (size_t k = 0; k < passes * samples.rows(); ++k) {
    png_read_row(png, samples.Row(k % samples.rows()).data(), nullptr);
  }
  png_read_end(png, info);
  const size_t channels = png_get_channels(png, info), colour = channels >= 3;
  for (size_t k = 0; k < picture.grey.size(); ++k) {
    const uint8_t* at = samples.data() + 2 * k * channels;
    const auto sample = [&](size_t n) { return (at[2 * n] << 8 | at[2 * n + 1]) / 257.0F; };
    picture.Set(k, sample(0), sample(colour), sample(2 * colour),
                channels % 2 ? 255 : sample(channels - 1));
  }
  png_uint_32 exif_size = 0;
  png_bytep exif = nullptr;
  png_get_eXIf_1(png, info, &exif_size, &exif);
  picture.orientation = ExifOrientation({reinterpret_cast<char*>(exif), exif_size});
  return picture;
}

}  // namespace robam::io

std::string robam::EncodePng(MatrixView<const uint8_t> samples, bool colour) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(samples.cols() / (colour ? 3 : 1)),
                  .height = static_cast<png_uint_32>(samples.rows()),
                  .format = colour ? PNG_FORMAT_RGB : PNG_FORMAT_GRAY};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, samples.data(),
                                static_cast<png_int_32>(samples.stride()), nullptr) == 0) {
    Reject("cannot make a PNG of {}x{} pixels ({}). Write .npy instead", image.height, image.width,
           image.message);
  }
  bytes.resize(size);
  return bytes.insert(io::kPngHeaderBytes, io::kPngResultMark);
}
