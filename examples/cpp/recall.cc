// Stores three pairs in one matrix, and recalls one of them from a damaged cue.
// Usage: recall [MODEL], which also saves the model.
#include <robam/recall.h>
#include <robam/train.h>

#include <iostream>

int main(int argc, char** argv) {
  // Three patterns a side, one in each row.
  // clang-format off
  const robam::Matrix<int8_t> a(3, 8, {1,  1,  1,  1, -1, -1, -1, -1,
                                       1,  1, -1, -1,  1,  1, -1, -1,
                                       1, -1,  1, -1,  1, -1,  1, -1});
  const robam::Matrix<int8_t> b(3, 4, {1,  1, -1, -1,
                                       1, -1,  1, -1,
                                       1, -1, -1,  1});
  // clang-format on
  try {
    const robam::Pairs pairs({.bits = a}, {.bits = b}, {"halves", "quarters", "stripes"});
    const robam::Model model =
        robam::Train(pairs, {.method = "max-margin", .settings = {{"weight-bits", "4"}}});
    std::cout << model.certificate().StoredCount() << " pairs are stored\n";

    // "quarters", with its first bit flipped and its last unknown.
    const robam::Matrix<float> cue(1, 8, {-1, 1, -1, -1, 1, 1, -1, 0});
    const robam::RecallResult result = robam::Recall(model, {.a = cue}).results.front();
    if (!result.index) {
      std::cout << "no pair: " << robam::OutcomeName(result.outcome) << '\n';
      return 1;
    }
    std::cout << "recalled " << pairs.Label(*result.index) << " at a distance of "
              << result.distance << '\n';
    if (argc > 1) robam::SaveModel(model, argv[1]);
  } catch (const robam::InputError& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 2;
  }
}
