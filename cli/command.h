// A command is a description of its arguments and a function. command_line.cc turns descriptions
// into flags and help.
#pragma once

#include <fmt/core.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "robam/options.h"
#include "robam/runtime.h"

namespace robam::cli {

enum ExitStatus { kDone = 0, kFailed = 1, kBadInput = 2, kNotStored = 3 };

template <typename... Args>
[[noreturn]] void Refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw InputError(fmt::format(format, std::forward<Args>(args)...));
}

// `text` as one word for a shell, in quotes if it needs them.
std::string ShellWord(const std::string& text);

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
  // The arguments, quoted for a shell.
  std::string Typed() const;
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

// The whole program: handles signals, runs the command line and reports any error. A wheel's
// `robam` finds it by this name in the extension.
extern "C" [[gnu::visibility("default")]] int RobamMain(int argc, char** argv);

// Parses the arguments and runs the command that they name, or prints help.
// Throws InputError for bad usage.
ExitStatus RunCommandLine(int argc, char** argv, const Progress& progress);

}  // namespace robam::cli
