// What the writers of commands share.

#ifndef FITMATRIX_ENGINE_ADVICE_COMMANDS_COMMAND_WRITER_H_
#define FITMATRIX_ENGINE_ADVICE_COMMANDS_COMMAND_WRITER_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "engine/advice/commands/launch_file.h"
#include "engine/advice/commands/shell.h"
#include "engine/advice/evaluated_cell.h"
#include "engine/advice/findings.h"
#include "fitmatrix/v1/fit_service.pb.h"

namespace fitmatrix {

// One runtime's run of a cell, and the report that its commands go to.
struct CommandWriter {
  const EvaluatedCell& current;  // Evaluated under `runtime`. It runs.
  const v1::Runtime& runtime;
  // Whether it is the runtime that the report is about.
  bool evaluated;
  v1::EvaluateResponse* report;

  // Returns the cell's quant in its engine's format: the user's own file or
  // repository, or else a published one on Hugging Face.
  std::optional<LaunchFile> FindFile() const;

  // Returns the draft model's published file. REQUIRES: there is a draft model.
  std::optional<LaunchFile> FindDraftFile() const;

  // What the runtime insists on for the model.
  const v1::ModelRule& FindModelRule() const;

  // The computers that the cell's devices are in.
  int32_t NodeCount() const;

  // Adds a command, titled with the runtime's name and `suffix`.
  v1::Command* Add(const ShellLine& line, absl::string_view suffix = "") const;

  // Where the devices each hold some layers, says that the command does not
  // tell them which.
  void NoteOwnSplit(Findings* notes) const;

  // Says why the runtime has no command.
  void Decline(absl::string_view code, absl::string_view why) const;
  void DeclineUnpublished(absl::string_view remedy = "") const;
  void DeclineSeveralNodes() const;

  // Returns the runtime's image for all the cell's devices, or null.
  const v1::Container* FindContainer() const;

  // Starts a `docker run` that has the cell's devices and publishes the
  // runtime's port on loopback.
  ShellLine DockerRun(const v1::Container& container,
                      absl::string_view lifetime_flag) const;

  const std::string& backend() const { return current.options().backend(); }
  bool offloaded() const { return current.evaluation.fit() == v1::FIT_OFFLOAD; }
  // The micro-batch to tell the runtime, or 0 to leave it to its default.
  int32_t stated_micro_batch_tokens() const {
    const bool left_alone = current.cell.options.micro_batch_tokens() == 0 &&
                            current.HasDefaultMicroBatch();
    return left_alone ? 0 : current.options().micro_batch_tokens();
  }
  bool default_cache() const { return current.cell.cache_type == 0; }
};

}  // namespace fitmatrix

#endif  // FITMATRIX_ENGINE_ADVICE_COMMANDS_COMMAND_WRITER_H_
