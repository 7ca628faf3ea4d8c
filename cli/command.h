// A command is a description of its arguments and a function. command_line.cc turns descriptions
// into flags and help.
#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "robam/options.h"
#include "robam/pairs.h"
#include "robam/runtime.h"

namespace robam::cli {

using Json = nlohmann::ordered_json;

enum ExitStatus { kDone = 0, kFailed = 1, kBadInput = 2, kNotStored = 3 };

// An option's help, with its choices and default.
std::string OptionHelp(const OptionSpec& spec);

struct Positional {
  enum Count { kOne, kOptional, kMany };
  std::string name, help;
  Count count = kOne;
};

// Options that the library checks, so the command only collects those that were given.
struct OptionGroup {
  std::string title;
  std::vector<OptionSpec> options;
};

// What the user typed.
struct Invocation {
  Options options;                                        // The command's own, checked.
  std::map<std::string, std::vector<std::string>> lists;  // Positionals and repeatable options.
  std::vector<Settings> groups;                           // In the order of Command::groups.
  std::vector<std::string> arguments;                     // As typed, without the program.
  bool json = false;
  Progress progress;

  // A positional's value, if it was given.
  std::optional<std::string> Find(const std::string& name) const {
    const std::vector<std::string>& values = lists.at(name);
    return values.empty() ? std::nullopt : std::optional(values.front());
  }
  const std::string& At(const std::string& name) const { return lists.at(name).front(); }
};

struct Command {
  std::string name, summary;
  std::vector<Positional> positionals;
  std::vector<OptionSpec> options;  // One named "output" is also -o.
  std::vector<OptionSpec> repeatable;
  std::vector<OptionGroup> groups;
  std::string notes;  // Shown in the help, above the examples.
  std::vector<std::string> examples;
  ExitStatus (*run)(const Invocation& call) = nullptr;
};

std::vector<Command> Commands();

// The whole program: handles signals, runs the command line and reports any error.
ExitStatus Main(int argc, char** argv);

// Parses the arguments and runs the command that they name, or prints help.
// Throws InputError for bad usage.
ExitStatus RunCommandLine(int argc, char** argv, const Progress& progress);

}  // namespace robam::cli
