// What training said of a model.
#pragma once

#include <stdexcept>
#include <string>

#include "robam/model.h"

namespace robam::test {

template <typename T = double>
T FactOf(const Model& model, const std::string& name) {
  for (const auto& [key, fact] : model.provenance().summary.facts) {
    if (key == name) return std::get<T>(fact);
  }
  throw std::out_of_range("no fact " + name);
}

}  // namespace robam::test
