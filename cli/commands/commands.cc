// The table of commands. The other files of this folder define them.
#include "command.h"

namespace robam::cli {

Command DemoCommand();
Command TrainCommand();
Command RecallCommand();
Command CalibrateCommand();
Command CertifyCommand();
Command EvaluateCommand();
Command CompareCommand();
Command ReproduceCommand();
Command GlyphsCommand();
Command InfoCommand();
Command AddCommand();
Command RemoveCommand();
Command ImportCommand();
Command ExportCommand();

std::vector<Command> Commands() {
  return {
      DemoCommand(),     TrainCommand(),   RecallCommand(),    CalibrateCommand(), CertifyCommand(),
      EvaluateCommand(), CompareCommand(), ReproduceCommand(), GlyphsCommand(),    InfoCommand(),
      AddCommand(),      RemoveCommand(),  ImportCommand(),    ExportCommand(),
  };
}

}  // namespace robam::cli
