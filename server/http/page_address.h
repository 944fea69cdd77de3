// Reads the names in a page's address, and writes such addresses.

#ifndef FITMATRIX_SERVER_HTTP_PAGE_ADDRESS_H_
#define FITMATRIX_SERVER_HTTP_PAGE_ADDRESS_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "catalog/catalog.h"
#include "fitmatrix/v1/machine.pb.h"
#include "server/http/markup.h"
#include "server/http/wire/http_message.h"

namespace fitmatrix {

// Past this a name is not worth a search. A machine's id is never longer.
inline constexpr size_t kMaxPageNameBytes = 256;

// How well a name resolves, from worst to best.
enum class NameMatch : uint8_t { kUnknown, kAmbiguous, kFound };

// The name of a model, a device or a machine, looked up.
struct PageName {
  bool found() const { return match == NameMatch::kFound; }
  // What a report should ask for: the id, unless that would lose a quant.
  const std::string& asked_as() const {
    return name_with_quant.empty() ? id : name_with_quant;
  }

  EntryKind kind = EntryKind::kModel;
  NameMatch match = NameMatch::kUnknown;
  // Those of the entry or machine, or else both the text that was given.
  std::string id;
  std::string name;
  std::string name_with_quant;  // The text given, if it has a quant or format.
  std::string note;  // Its size and year, which tell it from others in a list.
  // For hardware. A device is a machine of one part, and a processor its host.
  v1::Machine parts;
};

struct PagePair {
  bool found() const { return model.found() && hardware.found(); }

  PageName model;
  PageName hardware;
};

// REQUIRES: `kind` is kModel or kHardware.
PageName PageNameAt(const Catalog& catalog, EntryKind kind, int index);
PageName FindPageName(const Catalog& catalog, EntryKind kind,
                      absl::string_view text);

// What to call the processor of `host`, which holds it as it was typed.
std::string ProcessorName(const Catalog& catalog, const v1::Host& host);

// Returns each way to read `pair` as <model>-on-<hardware>, the likeliest
// first. There are several when a name holds "-on-" itself.
std::vector<PagePair> PairReadings(const Catalog& catalog,
                                   absl::string_view pair);

// Returns the address of a report or card, which has only one reading.
std::string PairLink(PageKind kind, absl::string_view model,
                     absl::string_view hardware, const QueryParameters& query);

// Returns the address of the home page's list for `entry`.
std::string ListLink(const PageName& entry, QueryParameters query);

// Returns the address of the plans for serving `model`.
std::string ServingLink(const PageName& model, QueryParameters query);

}  // namespace fitmatrix

#endif  // FITMATRIX_SERVER_HTTP_PAGE_ADDRESS_H_
