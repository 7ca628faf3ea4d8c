// The table of commands. Each is defined in a file of its own.
#include "command.h"

namespace robam::cli {

Command DemoCommand();
Command TrainCommand();
Command RecallCommand();
Command CertifyCommand();
Command EvaluateCommand();
Command InfoCommand();
Command ImportCommand();
Command ExportCommand();

std::vector<Command> Commands() {
  return {
      DemoCommand(),     TrainCommand(), RecallCommand(), CertifyCommand(),
      EvaluateCommand(), InfoCommand(),  ImportCommand(), ExportCommand(),
  };
}

}  // namespace robam::cli
