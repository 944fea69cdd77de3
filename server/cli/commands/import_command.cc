#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "catalog/base/status.h"
#include "catalog/base/typed_value.h"
#include "catalog/import/describe.h"
#include "catalog/load.h"
#include "google/protobuf/text_format.h"
#include "server/cli/client/client.h"
#include "server/cli/commands/command.h"
#include "server/cli/terminal/json.h"
#include "server/cli/terminal/whole_file.h"

namespace fitmatrix {
namespace {

class ImportCommand : public Command {
 public:
  CommandHelp Help() const override {
    return {
        "import",
        "Describe a model from its own files, as an overlay for --catalog.",
        {
            "import my-model/config.json",
            R"(import my-model.Q4_K_M.gguf --name="My Model" )"
            "--output=overlay/my-model.textproto",
        },
    };
  }

  void Declare(Flags& flags) override {
    flags
        .Add("FILE", "",
             "A Hugging Face config.json or Mistral's params.json, its folder, "
             "or a GGUF file, of which only the header is read.",
             &path_)
        .required = true;
    flags.Add("--name", "NAME",
              "What to call it. Default: what the file calls it.", &name_);
    flags.AddChoice("--format", {"textproto", "json"},
                    "Default: json for an --output that ends in .json, or "
                    "else textproto.",
                    &format_);
    flags.Add("--output", "FILE", "Write it here, whole or not at all.",
              &output_);
    AddCatalogFlag(flags, &overlay_dirs_);
  }

  absl::Status Run(const Console& console) override {
    RETURN_IF_ERROR(InField("--name", CheckUtf8(name_)));
    ASSIGN_OR_RETURN(v1::Model model, DescribeModelFile(path_, name_));
    ASSIGN_OR_RETURN(const auto catalog, LoadCatalog(overlay_dirs_));
    // The rest of what completing adds is guessed, and in an overlay it would
    // pass for fact.
    ASSIGN_OR_RETURN(const v1::Model completed, catalog->Complete(model));
    model.set_id(completed.id());
    model.set_name(completed.name());
    for (const v1::Model& known : catalog->contents().models()) {
      if (known.id() != model.id()) continue;
      console.Note(absl::StrCat("this overrides the catalog's ", known.id(),
                                "; to keep both, give another --name"));
    }

    v1::CatalogFile file;
    file.set_format_version(1);
    *file.add_models() = std::move(model);
    return WriteOutput(output_, console,
                       [&](const Output& out) { return Write(file, out); });
  }

 private:
  absl::Status Write(const v1::CatalogFile& file, const Output& out) const {
    if (format_ == "json" || (format_.empty() && output_.ends_with(".json"))) {
      return WriteJson(file, out);
    }
    std::string text;
    google::protobuf::TextFormat::PrintToString(file, &text);
    return out.Write(text);
  }

  std::string path_;
  std::string name_;
  std::string format_;
  std::string output_;
  std::vector<std::string> overlay_dirs_;
};

}  // namespace

std::unique_ptr<Command> NewImportCommand() {
  return std::make_unique<ImportCommand>();
}

}  // namespace fitmatrix
