// Named options of methods, attacks and readers. Each declares its options as data, and the
// command's flags and help follow from that.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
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

// What an option means to code that works with any method, such as an edit.
enum class OptionRole {
  kNone,
  kWarmStart,     // A model whose weights the search starts from.
  kColdStart,     // Chooses the first weights otherwise.
  kHiddenWidths,  // The units of each hidden layer.
  kLayerCount,    // The layers of units, counting both ends.
  kAttempts,      // How many starts to try; all but the first are cold.
  kPairWeights,   // One number for each pair.
};

struct OptionSpec {
  std::string name;  // As in the flag, without the dashes: "pair-weights".
  OptionType type = OptionType::kReal;
  std::string help;
  std::string default_value;  // As typed. If empty, `help` says what leaving the option out does.
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();
  std::vector<std::string> choices;
  OptionRole role = OptionRole::kNone;

  OptionSpec As(OptionRole new_role) && {
    role = new_role;
    return std::move(*this);
  }
  bool sets_shape() const {
    return role == OptionRole::kHiddenWidths || role == OptionRole::kLayerCount;
  }
  // Whether it says something that a warm start settles.
  bool sets_cold_start() const { return sets_shape() || role == OptionRole::kColdStart; }
};

// What the caller gives: {{"hidden", std::vector<int64_t>{256, 128}}, {"epochs", 40}}. Text is read
// as the command reads it, so {{"hidden", "256,128"}, {"epochs", "40"}} is the same.
using Setting = std::variant<std::string, bool, int64_t, double, std::vector<int64_t>,
                             std::vector<double>, Matrix<double>, std::shared_ptr<const Model>>;
using Settings = std::map<std::string, Setting, std::less<>>;

// Settings that have been checked against their specs, with the defaults filled in.
class Options {
 public:
  // Throws InputError, naming `owner` ("method sra"), for an unknown name or a bad value.
  Options(std::string_view owner, const std::vector<OptionSpec>& specs, Settings settings);

  // Whether the option was given or has a default. The getters below require it, except Flag.
  bool Has(std::string_view name) const { return values_.contains(name); }

  bool Flag(std::string_view name) const { return Has(name) && Get<bool>(name); }
  int64_t Integer(std::string_view name) const { return Integers(name).at(0); }
  double Real(std::string_view name) const { return Reals(name).at(0); }
  std::vector<int64_t> Integers(std::string_view name) const {
    return Get<std::vector<int64_t>>(name);
  }
  std::vector<double> Reals(std::string_view name) const;  // Also of whole numbers.
  const Matrix<double>& Table(std::string_view name) const { return Get<Matrix<double>>(name); }
  const Model& GivenModel(std::string_view name) const {
    return *Get<std::shared_ptr<const Model>>(name);
  }

  // Any value as text, in one spelling: 2, 2.0 and 2e0 are all "2". Tables and models are "given".
  const std::string& Text(std::string_view name) const { return texts_.at(std::string(name)); }
  const std::map<std::string, std::string>& Texts() const { return texts_; }

 private:
  template <typename T>
  const T& Get(std::string_view name) const {
    return std::get<T>(values_.at(std::string(name)));
  }

  Settings values_;  // Each in its option's type, with a single number as a list of one.
  std::map<std::string, std::string> texts_;
};

}  // namespace robam
