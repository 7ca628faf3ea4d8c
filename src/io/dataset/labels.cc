#include "io/dataset/labels.h"

#include <cmath>

#include "core/reject.h"
#include "io/text.h"
#include "robam/media/limits.h"

namespace robam::formats {

std::string LabelOfRow(Source& source, size_t row) {
  if (source.info().kind == SourceKind::kLabels) return source.Name(row);
  double value = 0;
  source.Read(row, {&value, 1});
  if (std::isnan(value)) return "?";
  if (value != std::floor(value) || std::abs(value) >= 0x1p53) {
    Reject(
        "{}: {} is not a label. Use whole numbers below 2^53, or give --coding ,labels to take a "
        "text file's lines as they are",
        source.Place(row), value);
  }
  return std::to_string(static_cast<int64_t>(value));
}

void RequireLabel(const std::string& label, Source& source, size_t row) {
  if (label.size() > kMaxLabelBytes) {
    Reject("{}: the label {} passes the limit of {} bytes. Shorten it", source.Place(row),
           Quoted(label), kMaxLabelBytes);
  }
  if (!IsUtf8(label)) {
    Reject("{}: the label {} is not UTF-8. Save the text, or name the file, in UTF-8",
           source.Place(row), Quoted(label));
  }
}

}  // namespace robam::formats
