// The only file that knows CLI11.
#include <CLI/CLI.hpp>
#include <algorithm>

#include "command.h"
#include "console.h"
#include "robam/support/lists.h"
#include "shared_options.h"

namespace robam::cli {
namespace {

constexpr size_t kHelpWidth = 100, kHelpIndent = 28;

CLI::Option* AddFlag(CLI::App& app, const OptionSpec& spec) {
  constexpr const char* kValueNames[] = {"", "N", "X", "N,...", "X,...", "TEXT", "FILE", "MODEL"};
  const std::string names = (spec.name == "output" ? "-o,--" : "--") + spec.name;
  const std::string help = Wrapped(OptionHelp(spec), kHelpWidth - kHelpIndent);
  if (spec.type == OptionType::kFlag) return app.add_flag(names, help)->disable_flag_override();
  return app.add_option(names, CLI::callback_t(), help)
      ->type_name(kValueNames[static_cast<int>(spec.type)]);
}

std::vector<OptionSpec> WithCommonOptions(std::vector<OptionSpec> options) {
  options.push_back({"threads", OptionType::kInteger,
                     "by default one per core; no result depends on it", "", 0, 1024});
  options.push_back({"json", OptionType::kFlag, "print one JSON object instead of text"});
  return options;
}

void AddCommand(CLI::App& parent, const Command& command) {
  CLI::App& app = *parent.add_subcommand(command.name, command.summary);
  for (const auto& [name, help, count] : command.positionals) {
    CLI::Option* option =
        app.add_option(name, CLI::callback_t(), Wrapped(help, kHelpWidth - kHelpIndent));
    option->required(count != Positional::kOptional);
    if (count == Positional::kMany) option->expected(1, -1)->allow_extra_args()->take_all();
  }
  for (const OptionSpec& spec : command.repeatable) AddFlag(app, spec)->take_all();
  for (const OptionSpec& spec : WithCommonOptions(command.options)) AddFlag(app, spec);
  for (const OptionGroup& group : command.groups) {
    for (const OptionSpec& spec : group.options) AddFlag(app, spec)->group(group.title);
  }
  app.footer((command.notes.empty() ? "" : command.notes + "\n") + "Examples:\n  " +
             Join(command.examples, "\n  "));
}

Settings GivenSettings(const CLI::App& app, const std::vector<OptionSpec>& specs) {
  Settings settings;
  for (const OptionSpec& spec : specs) {
    const CLI::Option& option = *app.get_option("--" + spec.name);
    if (option.count() == 0) continue;
    const std::string& text = option.results().back();
    const CLI::Option* output = app.get_option_no_throw("--output");
    if (spec.type == OptionType::kTable && output != nullptr && *output) {
      RefuseToOverwrite(output->results().back(), {text});
    }
    settings[spec.name] = spec.type == OptionType::kFlag ? true : SettingNamedBy(text, spec.type);
  }
  return settings;
}

ExitStatus RunCommand(const CLI::App& app, const Command& command,
                      std::vector<std::string> arguments, const Progress& progress) {
  const std::vector<OptionSpec> specs = WithCommonOptions(command.options);
  Invocation call{.options = {"robam " + command.name, specs, GivenSettings(app, specs)},
                  .arguments = std::move(arguments),
                  .progress = progress};
  call.json = call.options.Flag("json");
  if (call.options.Has("threads")) SetThreads(call.options.Integer("threads"));
  for (const Positional& positional : command.positionals) {
    call.lists[positional.name] = app.get_option(positional.name)->results();
  }
  for (const OptionSpec& spec : command.repeatable) {
    call.lists[spec.name] = app.get_option("--" + spec.name)->results();
  }
  for (const OptionGroup& group : command.groups) {
    call.groups.push_back(GivenSettings(app, group.options));
  }
  return command.run(call);
}

}  // namespace

std::string ShellWord(const std::string& text) {
  constexpr std::string_view kNeedNoQuotes =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_.,:=/+@%";
  if (!text.empty() && text.find_first_not_of(kNeedNoQuotes) == text.npos) return text;
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return word + '\'';
}

std::string Invocation::Typed() const { return "robam " + Join(Mapped(arguments, ShellWord), " "); }

std::string OptionHelp(const OptionSpec& spec) {
  std::string help = spec.help;
  if (!spec.choices.empty()) help += " (" + Join(spec.choices) + ")";
  if (!spec.default_value.empty() && spec.type != OptionType::kFlag)
    help += " [" + spec.default_value + "]";
  return help;
}

ExitStatus RunCommandLine(int argc, char** argv, const Progress& progress) {
  CLI::App app("Stores pairs of binary patterns, and recalls either side from a damaged cue.",
               "robam");
  app.set_version_flag("--version", fmt::format("robam {}", Version()));
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(kHelpIndent);
  app.footer("Start with `robam demo`. Every command has its own --help, with examples.");
  const std::vector<Command> commands = Commands();
  const bool named_first = argc > 1 && argv[1][0] != '-';
  for (const Command& command : commands) {
    // The flags of all the others would take longer to set up than a small job takes.
    if (!named_first || command.name == argv[1]) AddCommand(app, command);
  }

  if (named_first && std::ranges::count(commands, argv[1], &Command::name) == 0) {
    Refuse("there is no command '{}'. The commands are {}", argv[1], JoinNames(commands));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return kDone;
  } catch (const CLI::ParseError& error) {
    const auto named = app.get_subcommands();
    Refuse("{}. See `robam {}--help`", error.what(),
           named.empty() ? "" : named.front()->get_name() + " ");
  }
  if (const auto named = app.get_subcommands(); !named.empty()) {
    const Command& command =
        *std::ranges::find(commands, named.front()->get_name(), &Command::name);
    return RunCommand(*named.front(), command, {argv + 1, argv + argc}, progress);
  }
  PrintError(app.help());
  return kBadInput;
}

}  // namespace robam::cli
