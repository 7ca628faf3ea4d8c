#pragma once

#include <allheaders.h>

#include <memory>

namespace robam::io {

struct PixDestroyer {
  void operator()(PIX* pix) const { pixDestroy(&pix); }
};
// One of Leptonica's pictures.
using OwnedPix = std::unique_ptr<PIX, PixDestroyer>;

}  // namespace robam::io
