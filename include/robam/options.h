// Named options of methods, attacks and readers. Each declares its options as data, and the
// command's flags and help follow from that.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "robam/matrix.h"

namespace robam {

class Model;

enum class OptionType {
  kFlag,      // "true" or "false"
  kInteger,   // "256"
  kReal,      // "1e-3"
  kIntegers,  // "256,128"
  kReals,     // "0.5,-1"
  kText,      // anything, or one of `choices`
  kTable,     // a Matrix<double>; the command reads it from a file
  kModel,     // a Model; the command loads it from a file
};

struct OptionSpec {
  std::string name;  // As in the flag, without the dashes: "pair-weights".
  OptionType type = OptionType::kReal;
  std::string help;
  std::string fallback;  // The default. If empty, `help` says what leaving the option out does.
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  std::vector<std::string> choices;
};

// What the caller gives: {{"hidden", "256,128"}, {"epochs", "40"}}.
using Setting = std::variant<std::string, Matrix<double>, std::shared_ptr<const Model>>;
using Settings = std::map<std::string, Setting, std::less<>>;

// Settings that have been checked against their specs, with the defaults filled in.
class Options {
 public:
  // Throws InputError, naming `owner` ("method sra"), for an unknown name or a bad value.
  Options(std::string_view owner, const std::vector<OptionSpec>& specs, Settings settings);

  // Whether the option was given or has a default. The getters below require it, except Flag.
  bool Has(std::string_view name) const { return values_.contains(name); }

  bool Flag(std::string_view name) const;
  int64_t Integer(std::string_view name) const;
  double Real(std::string_view name) const;
  std::vector<int64_t> Integers(std::string_view name) const;
  std::vector<double> Reals(std::string_view name) const;
  const std::string& Text(std::string_view name) const;
  const Matrix<double>& Table(std::string_view name) const;
  const Model& GivenModel(std::string_view name) const;

  // Every value as text, for the record. Tables and models appear as "given".
  std::map<std::string, std::string> Texts() const;

 private:
  const Setting& At(std::string_view name) const;
  Settings values_;
};

}  // namespace robam
