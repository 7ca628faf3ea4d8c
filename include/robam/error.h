#pragma once

#include <stdexcept>

namespace robam {

// Something that the caller can put right: a bad file, size or option. The message is one line
// that says where, what was found and what would work. The command exits with status 2.
class InputError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

// Work was stopped on request before it had anything to return.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted") {}
};

}  // namespace robam
