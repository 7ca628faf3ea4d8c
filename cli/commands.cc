// The table of commands. Each is defined in a file of its own.
#include "command.h"

namespace robam::cli {

Command DemoCommand();
Command TrainCommand();
Command RecallCommand();
Command EvaluateCommand();
Command InfoCommand();

std::vector<Command> Commands() {
  return {
      DemoCommand(), TrainCommand(), RecallCommand(), EvaluateCommand(), InfoCommand(),
  };
}

}  // namespace robam::cli
