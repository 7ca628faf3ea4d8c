// JPEG is read with libjpeg itself. Leptonica refuses the harmless quirks of some phones.
#include <csetjmp>
#include <cstdio>

// jpeglib.h needs FILE and size_t to be declared first.
#include <jpeglib.h>
// It must follow jpeglib.h.
#include <jerror.h>

#include "core/printable.h"
#include "core/reject.h"
#include "io/pictures/picture.h"

namespace robam::io {
namespace {

// Encoders write about ten scans; each costs a pass over the whole picture.
constexpr int kMaxJpegScans = 100;

// libjpeg reports errors by longjmp, so all that has a destructor lives here and not in Decode().
struct JpegDecoder {
  explicit JpegDecoder(const ByteStore& file) : name(file.name()), bytes(file.All()) {
    jpeg.err = jpeg_std_error(&errors);
    jpeg.client_data = this;
    errors.error_exit = Fail;
    // libjpeg only warns about a cut file, and paints the rest grey.
    errors.emit_message = [](j_common_ptr common, int level) {
      const int code = common->err->msg_code;
      const bool in_header = reinterpret_cast<j_decompress_ptr>(common)->input_scan_number == 0;
      const bool harmless = code == JWRN_NOT_SEQUENTIAL || code == JWRN_JFIF_MAJOR ||
                            (code == JWRN_EXTRANEOUS_DATA && in_header);
      if (level < 0 && !harmless) Fail(common);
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
    for (auto* marker = jpeg.marker_list; marker && orientation == 1; marker = marker->next) {
      const std::span data(reinterpret_cast<char*>(marker->data), marker->data_length);
      if (!data.empty() && data[0] == 'E') orientation = TakeOrientation(data);  // Not XMP.
    }
    jpeg.out_color_space = jpeg.num_components == 4 ? JCS_CMYK : JCS_GRAYSCALE;
    jpeg_start_decompress(&jpeg);
    samples = Matrix<uint8_t>(jpeg.output_height, jpeg.output_width * jpeg.output_components);
    while (jpeg.output_scanline < jpeg.output_height) {
      JSAMPROW row = samples.Row(jpeg.output_scanline).data();
      jpeg_read_scanlines(&jpeg, &row, 1);
    }
    jpeg_finish_decompress(&jpeg);
    return true;
  }

  std::string name, bytes;
  unsigned orientation = 1;
  jpeg_decompress_struct jpeg{};
  jpeg_error_mgr errors{};
  jpeg_progress_mgr monitor{};
  std::jmp_buf escape{};
  char problem[JMSG_LENGTH_MAX] = "too many scans";
  Matrix<uint8_t> samples;
};

}  // namespace

Picture DecodeJpeg(const ByteStore& file) {
  JpegDecoder decoder(file);
  if (!decoder.Decode()) {
    Reject("{} is a cut or damaged JPEG ({}). Copy or save it again", file.name(),
           Printable(decoder.problem));
  }
  const Matrix<uint8_t>& samples = decoder.samples;
  if (samples.cols() == decoder.jpeg.output_width) {
    return {.grey = Matrix<float>::From(samples), .orientation = decoder.orientation};
  }
  // Adobe's files, which nearly all in CMYK are, hold what each ink lets through.
  const int flip = decoder.jpeg.saw_Adobe_marker ? 0 : 255;
  Picture picture{.grey = {samples.rows(), samples.cols() / 4}, .orientation = decoder.orientation};
  for (size_t k = 0; k < picture.grey.size(); ++k) {
    const auto through = [&](size_t ink) { return samples.data()[4 * k + ink] ^ flip; };
    picture.grey.data()[k] = Luma(through(0), through(1), through(2)) * through(3) / 255;
  }
  return picture;
}

}  // namespace robam::io
