// The safetensors container and the model in it. The checksum is put right first, or no changed
// input would get past it.
#include "model/model_file.h"
#include "robam/recall.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace robam;
  try {
    Safetensors contents = ParseSafetensors(std::as_bytes(std::span(data, size)), "input");
    contents.metadata["checksum"] = ModelChecksum(contents);
    const Model model = DecodeModel(contents, "input");
    const auto a = Matrix<float>::From(model.pairs().bits(Side::kA));
    const auto b = Matrix<float>::From(model.pairs().bits(Side::kB));
    for (const Cues& cues : {Cues{a, {}}, Cues{{}, b}, Cues{a, b}}) {
      if (Recall(model, cues).results.size() != a.rows()) __builtin_trap();
    }
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
