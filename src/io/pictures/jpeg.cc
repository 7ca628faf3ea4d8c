#include <csetjmp>
#include <cstdio>

// jpeglib.h needs FILE and size_t to be declared first.
#include <jpeglib.h>

#include "core/reject.h"
#include "io/pictures/picture.h"
#include "io/text.h"

namespace robam::formats {
namespace {

// Encoders write about ten scans; each costs a pass over the whole picture.
constexpr int kMaxJpegScans = 100;

// Exif tag 0x0112 says how a camera was held, from 1 for upright to 8.
unsigned ExifOrientation(std::string_view marker) {
  if (!marker.starts_with(std::string_view("Exif\0\0", 6))) return 1;
  const std::string_view tiff = marker.substr(6);
  const auto number = [&](size_t at, size_t bytes) {
    unsigned value = 0;
    for (size_t k = 0; k < bytes && at + bytes <= tiff.size(); ++k) {
      value = value << 8 | static_cast<uint8_t>(tiff[at + (tiff[0] == 'M' ? k : bytes - 1 - k)]);
    }
    return value;
  };
  const size_t directory = number(4, 4);
  for (size_t k = 0; k < number(directory, 2); ++k) {
    const size_t entry = directory + 2 + 12 * k;
    if (number(entry, 2) == 0x0112) return number(entry + 8, 2);
  }
  return 1;
}

Matrix<float> Upright(const Matrix<uint8_t>& stored, unsigned orientation) {
  const bool mirror = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
  const bool invert = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
  Matrix<float> grey(stored.rows(), stored.cols());
  for (size_t row = 0; row < grey.rows(); ++row) {
    for (size_t col = 0; col < grey.cols(); ++col) {
      grey(row, col) =
          stored(invert ? grey.rows() - 1 - row : row, mirror ? grey.cols() - 1 - col : col);
    }
  }
  if (orientation >= 5 && orientation <= 8) return grey.Transposed();
  return grey;
}

// libjpeg reports errors by longjmp, so all that has a destructor lives here and not in Decode().
struct JpegDecoder {
  explicit JpegDecoder(const Blob& blob) : name(blob.name()), bytes(blob.All()) {
    jpeg.err = jpeg_std_error(&errors);
    jpeg.client_data = this;
    errors.error_exit = Fail;
    // libjpeg only warns about a cut file, and paints the rest grey.
    errors.emit_message = [](j_common_ptr common, int level) {
      if (level < 0) Fail(common);
    };
    monitor.progress_monitor = [](j_common_ptr common) {
      JpegDecoder& self = *static_cast<JpegDecoder*>(common->client_data);
      if (self.jpeg.input_scan_number > kMaxJpegScans) std::longjmp(self.escape, 1);
    };
  }
  ~JpegDecoder() { jpeg_destroy_decompress(&jpeg); }

  static void Fail(j_common_ptr common) {
    JpegDecoder& self = *static_cast<JpegDecoder*>(common->client_data);
    common->err->format_message(common, self.problem);
    std::longjmp(self.escape, 1);
  }

  bool Decode() {
    if (setjmp(escape)) return false;
    jpeg_create_decompress(&jpeg);
    jpeg.progress = &monitor;
    jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
    jpeg_save_markers(&jpeg, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(&jpeg, TRUE);
    RequirePictureSize(jpeg.image_height, jpeg.image_width, name);
    if (jpeg.num_components == 4) Reject("{} is a CMYK JPEG. Save it as RGB or grey", name);
    for (auto* marker = jpeg.marker_list; marker && orientation == 1; marker = marker->next) {
      orientation = ExifOrientation({reinterpret_cast<char*>(marker->data), marker->data_length});
    }
    jpeg.out_color_space = JCS_GRAYSCALE;
    jpeg_start_decompress(&jpeg);
    grey = Matrix<uint8_t>(jpeg.output_height, jpeg.output_width);
    while (jpeg.output_scanline < jpeg.output_height) {
      JSAMPROW row = grey.Row(jpeg.output_scanline).data();
      jpeg_read_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_decompress(&jpeg);
    return true;
  }

  std::string name, bytes;
  jpeg_decompress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg_progress_mgr monitor{};
  std::jmp_buf escape{};
  char problem[JMSG_LENGTH_MAX] = "too many scans";
  unsigned orientation = 1;
  Matrix<uint8_t> grey;
};

}  // namespace

Picture DecodeJpeg(const Blob& blob) {
  JpegDecoder decoder(blob);
  if (!decoder.Decode()) {
    Reject("{} is a cut or damaged JPEG ({}). Copy or save it again", blob.name(),
           Printable(decoder.problem));
  }
  return {.grey = Upright(decoder.grey, decoder.orientation)};
}

}  // namespace robam::formats
