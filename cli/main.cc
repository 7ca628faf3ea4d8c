#include "command.h"

int main(int argc, char** argv) { return robam::cli::Main(argc, argv); }
