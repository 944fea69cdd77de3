// What to know before running a command that a table of flags gave.

#ifndef FITMATRIX_ENGINE_ADVICE_COMMANDS_FLAG_NOTES_H_
#define FITMATRIX_ENGINE_ADVICE_COMMANDS_FLAG_NOTES_H_

#include "engine/advice/commands/command_writer.h"
#include "engine/advice/commands/launch_values.h"
#include "engine/advice/commands/written_flags.h"
#include "engine/advice/findings.h"

namespace fitmatrix {

// Says what the estimate relies on that `flags` do not set, and what they set
// or permit that the user did not ask for.
void NoteFlags(const CommandWriter& writer, const NamedValues& values,
               const WrittenFlags& flags, Findings* notes);

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_COMMANDS_FLAG_NOTES_H_
