// PNG is read with libpng itself. Leptonica blanks a grey picture that has a transparent colour.
#include <png.h>

#include <cstring>

#include "core/printable.h"
#include "core/reject.h"
#include "io/pictures/picture.h"
#include "robam/media/pattern_files.h"

namespace robam::io {
namespace {

// libpng reports errors by longjmp, so all that has a destructor lives here and not in Decode().
// Its simplified API is no use for reading: it takes 16-bit samples for linear light and moves the
// middle grey.
struct PngDecoder {
  explicit PngDecoder(const ByteStore& file) : name(file.name()), bytes(file.All()) {
    png = png_create_read_struct(PNG_LIBPNG_VER_STRING, this, Fail,
                                 [](png_structp, png_const_charp) {});
    info = png_create_info_struct(png);
    if (info == nullptr) throw std::bad_alloc();
  }
  ~PngDecoder() { png_destroy_read_struct(&png, &info, nullptr); }

  static void Fail(png_structp png, png_const_charp message) {
    static_cast<PngDecoder*>(png_get_error_ptr(png))->problem = message;
    png_longjmp(png, 1);
  }

  static void Supply(png_structp png, png_bytep out, size_t count) {
    PngDecoder& self = *static_cast<PngDecoder*>(png_get_io_ptr(png));
    if (count > self.bytes.size() - self.at) png_error(png, "it ends early");
    std::memcpy(out, self.bytes.data() + self.at, count);
    self.at += count;
  }

  // Leaves 16-bit big-endian samples: grey or RGB, then alpha if there is any.
  bool Decode() {
    if (setjmp(png_jmpbuf(png))) return false;
    png_set_read_fn(png, this, Supply);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);             // Ours is on the area.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);  // Text and profiles.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, png_const_bytep("eXIf"), 1);
    png_read_info(png, info);
    RequirePictureSize(png_get_image_height(png, info), png_get_image_width(png, info), name);
    animated =
        std::string_view(bytes).substr(0, at).find({"\0\0\0\10acTL", 8}) != std::string_view::npos;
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

  std::string name, bytes, problem;
  size_t at = 0;
  bool animated = false;
  png_structp png = nullptr;
  png_infop info = nullptr;
  Matrix<uint8_t> samples;
};

}  // namespace

Picture DecodePng(const ByteStore& file) {
  PngDecoder decoder(file);
  if (!decoder.Decode()) {
    Reject("{} is a cut or damaged PNG ({}). Copy or save it again", file.name(),
           Printable(decoder.problem));
  }
  if (decoder.animated)
    Reject("{} holds several pictures. Save each in a file of its own", file.name());
  const size_t channels = png_get_channels(decoder.png, decoder.info);
  const size_t height = decoder.samples.rows(), width = decoder.samples.cols() / (2 * channels);
  Picture picture{.grey = {height, width}};
  if (channels % 2 == 0) picture.opacity = {height, width};
  for (size_t k = 0; k < height * width; ++k) {
    const auto sample = [&](size_t channel) {
      const uint8_t* at = decoder.samples.data() + 2 * (k * channels + channel);
      return static_cast<float>(at[0] << 8 | at[1]) / 257;
    };
    picture.grey.data()[k] = channels < 3 ? sample(0) : Luma(sample(0), sample(1), sample(2));
    if (channels % 2 == 0) picture.opacity.data()[k] = sample(channels - 1) / 255;
  }
  png_uint_32 exif_size = 0;
  png_bytep exif = nullptr;
  png_get_eXIf_1(decoder.png, decoder.info, &exif_size, &exif);
  picture.orientation = TakeOrientation({reinterpret_cast<char*>(exif), exif_size});
  return picture;
}

}  // namespace robam::io

std::string robam::EncodePng(MatrixView<const uint8_t> grey) {
  png_image image{.version = PNG_IMAGE_VERSION,
                  .width = static_cast<png_uint_32>(grey.cols()),
                  .height = static_cast<png_uint_32>(grey.rows()),
                  .format = PNG_FORMAT_GRAY};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, grey.data(),
                                static_cast<png_int_32>(grey.stride()), nullptr) == 0) {
    Reject("cannot make a PNG of {}x{} pixels ({}). Write .npy instead", grey.rows(), grey.cols(),
           image.message);
  }
  bytes.resize(size);
  return bytes.insert(io::kPngHeaderBytes, io::kPngResultMark);
}
