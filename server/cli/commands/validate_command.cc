#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "catalog/base/fields.h"
#include "catalog/base/status.h"
#include "catalog/load.h"
#include "google/protobuf/util/message_differencer.h"
#include "server/cli/commands/command.h"
#include "server/cli/terminal/page.h"

namespace fitmatrix {
namespace {

// Names what an overlay added and changed, so that a mistyped id, which adds an
// entry where one was to be changed, can be seen.
template <typename Entries>
void AddDifferences(const std::string& title, const Entries& before,
                    const Entries& after, Page& page) {
  constexpr int kLabelWidth = 10;
  std::vector<std::string> added;
  std::vector<std::string> changed;
  for (const auto& entry : after) {
    const auto old = std::find_if(
        before.begin(), before.end(),
        [&](const auto& other) { return other.id() == entry.id(); });
    if (old == before.end()) {
      added.push_back(entry.id());
    } else if (!google::protobuf::util::MessageDifferencer::Equals(*old,
                                                                   entry)) {
      changed.push_back(entry.id());
    }
  }
  if (added.empty() && changed.empty()) return;
  page.Heading(title);
  if (!added.empty()) {
    page.Labelled({"added", Ink::kFaint}, kLabelWidth,
                  absl::StrJoin(added, ", "));
  }
  if (!changed.empty()) {
    page.Labelled({"changed", Ink::kFaint}, kLabelWidth,
                  absl::StrJoin(changed, ", "));
  }
}

class ValidateCommand : public Command {
 public:
  CommandHelp Help() const override {
    return {
        "validate",
        "Check an overlay before a server loads it, and show what it changes.",
        {"validate overlay"},
    };
  }

  void Declare(Flags& flags) override {
    flags.Add("DIR", "", "As for --catalog, and in the same order.", &dirs_)
        .required = true;
  }

  absl::Status Run(const Console& console) override {
    std::vector<std::string> notes;
    ASSIGN_OR_RETURN(const auto overlaid, LoadCatalog(dirs_, &notes));
    for (const std::string& note : notes) console.Note(note);
    ASSIGN_OR_RETURN(const auto built_in, LoadCatalog());
    const v1::CatalogFile& before = built_in->contents();
    const v1::CatalogFile& after = overlaid->contents();
    Page page(console.out.look());
    page.Line({{"Valid. ", Ink::kGreen},
               overlaid->version() == built_in->version()
                   ? "It changes nothing."
                   : absl::StrCat("The catalog's version becomes ",
                                  overlaid->version(), ".")});
    AddDifferences("Models", before.models(), after.models(), page);
    AddDifferences("Hardware", before.hardware(), after.hardware(), page);
    AddDifferences("Machines", before.machines(), after.machines(), page);
    AddDifferences("Quants", before.quants(), after.quants(), page);
    AddDifferences("Workloads", before.workloads(), after.workloads(), page);
    AddDifferences("Runtimes", before.runtimes(), after.runtimes(), page);
    AddDifferences("Node rules", before.node_rules(), after.node_rules(), page);
    if (const std::vector<std::string> sections =
            DifferingFields(before, after);
        !sections.empty()) {
      page.Heading("Sections that change");
      page.Paragraph(absl::StrJoin(sections, ", "));
    }
    return console.out.Write(page.Take());
  }

 private:
  std::vector<std::string> dirs_;
};

}  // namespace

std::unique_ptr<Command> NewValidateCommand() {
  return std::make_unique<ValidateCommand>();
}

}  // namespace fitmatrix
