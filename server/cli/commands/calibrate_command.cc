#include <map>
#include <memory>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "catalog/base/status.h"
#include "engine/calibrate/cross_validate.h"
#include "server/cli/commands/command.h"
#include "server/cli/commands/evidence.h"
#include "server/cli/terminal/whole_file.h"

namespace fitmatrix {
namespace {

// A constant a line, where protobuf's own printer would take four.
std::string CalibrationText(const v1::Calibration& calibration) {
  std::string text = absl::StrCat(
      "# proto-file: fitmatrix/v1/catalog_file.proto\n"
      "# proto-message: fitmatrix.v1.CatalogFile\n"
      "#\n"
      "# Written by `fitmatrix calibrate`. A constant that a profile leaves "
      "out is\n"
      "# its backend's, then its engine's, then its prior.\n"
      "format_version: 1\n\n"
      "calibration {\n  spreads { ",
      calibration.spreads().ShortDebugString(), " }\n");
  for (v1::SpeedProfile profile : calibration.profiles()) {
    const std::map<std::string, double> constants(profile.constants().begin(),
                                                  profile.constants().end());
    // Ids are slugs, so they need no escaping.
    const std::string devices =
        absl::StrJoin(profile.measured_hardware(), "\", \"");
    profile.clear_constants();
    profile.clear_measured_hardware();
    absl::StrAppend(&text, "\n  profiles {\n    ", profile.ShortDebugString(),
                    "\n");
    if (!devices.empty()) {
      absl::StrAppend(&text, "    measured_hardware: [\"", devices, "\"]\n");
    }
    for (const auto& [name, value] : constants) {
      absl::StrAppend(&text, "    constants { key: \"", name,
                      "\" value: ", value, " }\n");
    }
    text += "  }\n";
  }
  return text + "}\n";
}

class CalibrateCommand : public Command {
 public:
  CommandHelp Help() const override {
    return {"calibrate",
            "Fit the speed model to measurements, and write it as an overlay.",
            {"calibrate --output=calibration.textproto",
             "calibrate mine.csv --output=overlay/calibration.textproto"}};
  }

  void Declare(Flags& flags) override {
    evidence_.Declare(flags);
    flags.Add("--output", "FILE", "Write it here, whole or not at all.",
              &path_);
  }

  absl::Status Run(const Console& console) override {
    RETURN_IF_ERROR(evidence_.Read(console));
    return WriteOutput(path_, console, [&](const Output& output) {
      return output.Write(CalibrationText(
          Calibrate(evidence_.estimator(), evidence_.trials())));
    });
  }

 private:
  Evidence evidence_;
  std::string path_;
};

}  // namespace

std::unique_ptr<Command> NewCalibrateCommand() {
  return std::make_unique<CalibrateCommand>();
}

}  // namespace fitmatrix
