// The commands of a runtime whose launch is a program and a table of flags.

#ifndef FITMATRIX_ENGINE_ADVICE_COMMANDS_FLAG_TABLE_H_
#define FITMATRIX_ENGINE_ADVICE_COMMANDS_FLAG_TABLE_H_

#include "engine/advice/commands/command_writer.h"

namespace fitmatrix {

// Adds the command and its Docker twin, or the commands of several nodes, or
// declines.
void WriteFlagTableCommands(const CommandWriter& writer);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_COMMANDS_FLAG_TABLE_H_
