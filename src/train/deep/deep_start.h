// The shape of a deep memory, and the weights that its training starts from.
#pragma once

#include "core/random.h"
#include "robam/train.h"
#include "train/deep/tied_pass.h"

namespace robam {

// `hidden` and `layers`, followed by `others` and `guard`.
std::vector<OptionSpec> WithShapeOptions(std::vector<OptionSpec> others);

// The units in each layer from A to B, with `hidden` of them wherever the options do not say.
// Throws InputError if the options disagree.
std::vector<size_t> LayerWidths(const TrainingJob& job, size_t hidden);

// Throws InputError unless there is room for `copies` of the weights and passes of `rows` cues.
void RequireNetworkMemory(const std::vector<size_t>& widths, size_t copies, size_t rows);

// Uniformly random matrices whose rows or columns, whichever are fewer, are orthonormal.
Layers<float> OrthogonalLayers(const std::vector<size_t>& widths, Random& random,
                               const Progress& progress);

// Whether it is a network that these methods train: tied, with tanh and no biases.
bool IsPlainNetwork(const Memory& memory);

OptionSpec StartFromOption();
// The weights of the `start-from` model. Throws InputError if they do not fit the pairs, or other
// options ask for a different start.
Layers<float> LayersOfGivenModel(const TrainingJob& job);

// The shape options, those that choose a start for descent, and `others`.
std::vector<OptionSpec> WithStartOptions(std::vector<OptionSpec> others);

// The usual width of a hidden layer that is trained by descent.
size_t DescentHiddenWidth(const Pairs& pairs);

// The weights that those options ask for, `hidden` wide by default, once there is room to train.
// Throws InputError if the options disagree, or the model to start from does not fit the pairs.
Layers<float> StartingLayers(const TrainingJob& job, const PerSide<Matrix<float>>& patterns,
                             size_t hidden);

}  // namespace robam
