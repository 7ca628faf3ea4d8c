#include <cstdio>

// jpeglib.h needs FILE and size_t to be declared first.
#include <jpeglib.h>
// It must follow jpeglib.h.
#include <jerror.h>

#include "io/pictures/decoders.h"

namespace robam::io {
namespace {

const PictureFile& FileOf(j_common_ptr jpeg) {
  return *static_cast<PictureFile*>(jpeg->client_data);
}

void RejectJpeg(j_common_ptr jpeg) {
  char problem[JMSG_LENGTH_MAX];
  jpeg->err->format_message(jpeg, problem);
  // Such as 12-bit samples, or lossless coding.
  if (std::string_view(problem).starts_with("Unsupported JPEG")) FileOf(jpeg).RejectKind(problem);
  FileOf(jpeg).RejectDamage(problem);
}

// libjpeg only warns about a cut file, and paints the rest grey.
void RejectHarmfulWarning(j_common_ptr common, int level) {
  const auto* jpeg = reinterpret_cast<j_decompress_ptr>(common);
  const int code = common->err->msg_code;
  bool harmless = code == JWRN_NOT_SEQUENTIAL || code == JWRN_JFIF_MAJOR;
  if (code == JWRN_EXTRANEOUS_DATA) {  // After a scan, only zeros are padding.
    const size_t count = common->err->msg_parm.i[0];
    const std::string_view skipped(
        reinterpret_cast<const char*>(jpeg->src->next_input_byte) - count, count);
    harmless = jpeg->input_scan_number == 0 || skipped.find_first_not_of('\0') == skipped.npos;
  }
  if (level < 0 && !harmless) RejectJpeg(common);
}

// Encoders write about ten scans; each costs a pass over the whole picture.
void RejectEndlessScans(j_common_ptr jpeg) {
  if (reinterpret_cast<j_decompress_ptr>(jpeg)->input_scan_number > 100)
    FileOf(jpeg).RejectKind("over 100 scans");
}

}  // namespace

Picture DecodeJpeg(const PictureFile& file) {
  jpeg_error_mgr errors{};
  jpeg_progress_mgr monitor{.progress_monitor = RejectEndlessScans};
  jpeg_decompress_struct jpeg{.err = jpeg_std_error(&errors),
                              .client_data = const_cast<PictureFile*>(&file)};
  errors.error_exit = RejectJpeg;
  errors.emit_message = RejectHarmfulWarning;
  const std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> owner(
      &jpeg, jpeg_destroy_decompress);
  jpeg_create_decompress(&jpeg);
  jpeg.progress = &monitor;
  jpeg_mem_src(&jpeg, reinterpret_cast<const uint8_t*>(file.bytes.data()), file.bytes.size());
  jpeg_save_markers(&jpeg, JPEG_APP0 + 1, 0xffff);
  jpeg_read_header(&jpeg, TRUE);
  Picture picture = file.Blank(jpeg.image_height, jpeg.image_width);
  for (auto* marker = jpeg.marker_list; marker; marker = marker->next) {
    const std::string_view data(reinterpret_cast<char*>(marker->data), marker->data_length);
    if (data.starts_with("Exif") && picture.orientation == 1)
      picture.orientation = ExifOrientation(data);
  }
  const bool cmyk = jpeg.num_components == 4;
  // Adobe's files, which nearly all in CMYK are, hold what each ink lets through.
  const int flip = cmyk && !jpeg.saw_Adobe_marker ? 255 : 0;
  jpeg.out_color_space = cmyk ? JCS_CMYK : JCS_GRAYSCALE;
  jpeg_start_decompress(&jpeg);
  std::vector<uint8_t> line(size_t{jpeg.output_width} * jpeg.output_components);
  for (size_t k = 0; k < picture.grey.size();) {
    JSAMPROW at = line.data();
    for (jpeg_read_scanlines(&jpeg, &at, 1); at < line.data() + line.size();
         at += jpeg.output_components) {
      const auto light = [&](int ink) {
        return cmyk ? (at[ink] ^ flip) * (at[3] ^ flip) / 255.0 : *at;
      };
      picture.Set(k++, light(0), light(1), light(2));
    }
  }
  jpeg_finish_decompress(&jpeg);
  return picture;
}

}  // namespace robam::io
