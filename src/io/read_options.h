// What the caller has settled about reading one side.
#pragma once

#include <optional>
#include <string>

#include "robam/encoder.h"
#include "robam/options.h"

namespace robam::io {

enum class LabelColumn { kFirst, kLast, kNone };

struct ReadOptions {
  Side side = Side::kA;
  std::optional<Pairs> model;  // The pairs that cues are for, or that new pairs will join.
  EncoderOptions values;

  std::optional<bool> header, decimal_comma;
  std::optional<LabelColumn> label_column;
  size_t most_rows = SIZE_MAX;  // Later rows need not be looked at.
  // For side B: whether side A has a file or row of that name.
  std::function<bool(const std::string&)> is_partner;

  bool alone = true, one_table = false;  // No other side is read; or it is, from the same file.
  bool plain_numbers = false;            // Not patterns: no row or column is taken for a numbering.
  bool keep_empty = false;      // Empty rows and columns at the edges are part of the table.
  std::set<std::string> given;  // The options that have a value for this side.
  Progress progress;            // Used only while a source is being opened.

  Encoder encoder() const { return model ? Encoder(*model, side, values) : Encoder(values); }
  const Patterns* stored() const { return model ? &model->patterns(side) : nullptr; }
  // Whether --coding, or else the model, says that the side is in this medium.
  bool Expects(Coding::Medium medium) const;
  // The same, but not by a --coding that may be meant for the other side.
  bool Requires(Coding::Medium medium) const;
  bool dna() const { return model ? stored()->coding.dna : values.dna; }
  bool Stores(char mark) const;  // Whether the model's text has this character.
  // An option as advice must give it, so that it acts on this file alone: "--header ,yes".
  std::string Flag(std::string_view name, std::string_view value) const;
};

// `options` follow PairReadingOptions() or CueReadingOptions().
ReadOptions ReadOptionsOf(const Options& options, Side side);

// Throws InputError for an option that was given and has no bearing on the sides that were read.
void RequireOptionsUsed(const PerSide<ReadOptions>& options, PerSide<const Source*> sources);

// A comment in a table or an .npy header may state the levels: "# coding 0..1".
std::string LevelsComment(Levels levels);
std::optional<Levels> StatedLevels(std::string_view text);

}  // namespace robam::io
