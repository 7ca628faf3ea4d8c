#include <png.h>

#include "core/reject.h"
#include "io/pictures/decoders.h"
#include "io/pictures/picture.h"
#include "robam/media/pattern_files.h"

namespace robam::io {
namespace {

// libpng reports errors by longjmp, so all that has a destructor lives here and not in Decode().
// Its simplified API is no use for reading: it takes 16-bit samples for linear light and moves the
// middle grey.
struct PngDecoder {
  explicit PngDecoder(const PictureFile& opened) : file(opened), rest(opened.bytes) {
    png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &problem, Fail, [](auto, auto) {});
    info = png_create_info_struct(png);
    if (info == nullptr) throw std::bad_alloc();
  }
  ~PngDecoder() { png_destroy_read_struct(&png, &info, nullptr); }

  static void Fail(png_structp png, png_const_charp message) {
    *static_cast<std::string*>(png_get_error_ptr(png)) = message;
    png_longjmp(png, 1);
  }

  static void Supply(png_structp png, png_bytep out, size_t count) {
    auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
    if (TakeBytes(rest, out, count) < count) png_error(png, "it ends early");
  }

  // Leaves 16-bit big-endian samples: grey or RGB, then alpha if there is any.
  bool Decode() {
    if (setjmp(png_jmpbuf(png))) return false;
    png_set_read_fn(png, &rest, Supply);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);             // Ours is on the area.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);  // Text and profiles.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, png_const_bytep("eXIf"), 1);
    png_read_info(png, info);
    picture = file.Blank(png_get_image_height(png, info), png_get_image_width(png, info));
    if (file.bytes.rfind("\10acTL", file.bytes.size() - rest.size()) != rest.npos)
      file.RejectSeveral();
    png_set_expand_16(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    samples = Matrix<uint8_t>(png_get_image_height(png, info), png_get_rowbytes(png, info));
    for (size_t k = 0; k < passes * samples.rows(); ++k) {
      png_read_row(png, samples.Row(k % samples.rows()).data(), nullptr);
    }
    png_read_end(png, info);
    return true;
  }

  const PictureFile& file;
  std::string_view rest;
  std::string problem;
  Picture picture;
  png_structp png = nullptr;
  png_infop info = nullptr;
  Matrix<uint8_t> samples;
};

}  // namespace

Picture DecodePng(const PictureFile& file) {
  PngDecoder decoder(file);
  if (!decoder.Decode()) file.RejectDamage(decoder.problem);
  const size_t channels = png_get_channels(decoder.png, decoder.info), colour = channels >= 3;
  Picture picture = std::move(decoder.picture);
  for (size_t k = 0; k < picture.grey.size(); ++k) {
    const uint8_t* at = decoder.samples.data() + 2 * k * channels;
    const auto sample = [&](size_t n) { return (at[2 * n] << 8 | at[2 * n + 1]) / 257.0F; };
    picture.Set(k, sample(0), sample(colour), sample(2 * colour),
                channels % 2 ? 255 : sample(channels - 1));
  }
  png_uint_32 exif_size = 0;
  png_bytep exif = nullptr;
  png_get_eXIf_1(decoder.png, decoder.info, &exif_size, &exif);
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
