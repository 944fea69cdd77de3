#include "tests/engine/naive_matrix.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "catalog/index_of_id.h"
#include "engine/estimate/figures.h"
#include "tests/engine/asking.h"

namespace fitmatrix {
namespace {

template <typename Entries>
const auto& EntryWithId(const Entries& entries, const std::string& id) {
  return entries[IndexOfId(entries, id)];
}

double PriceFor(const v1::Buyer& buyer, const v1::Evaluation& cell) {
  if (buyer.hourly()) return cell.cost().per_hour();
  return buyer.whole_machine() ? cell.cost().total() : cell.cost().devices();
}

bool IsDoubted(const v1::Buyer& buyer, const v1::Evaluation& cell) {
  return absl::c_linear_search(cell.caveats(), v1::CAVEAT_PRICE_OUTDATED) &&
         !buyer.trust_outdated_prices() &&
         !(buyer.hourly() && cell.cost().rented());
}

const std::string& MachineOf(const v1::Evaluation& cell) {
  return cell.machine_id().empty() ? cell.hardware_id() : cell.machine_id();
}

// One for each device that runs the cell.
std::vector<const v1::Hardware*> DevicesOf(const v1::EvaluateRequest& request) {
  const auto& known = SharedCatalog()->contents().hardware();
  if (!request.has_machine()) {
    return std::vector(std::max(1, request.options().device_count()),
                       request.has_custom_hardware()
                           ? &request.custom_hardware()
                           : &EntryWithId(known, request.hardware()));
  }
  std::vector<const v1::Hardware*> devices;
  for (const v1::DeviceGroup& group : request.machine().devices()) {
    devices.insert(devices.end(), std::max(1, group.count()),
                   &EntryWithId(known, group.hardware()));
  }
  // A host alone has a processor, of which nothing more is known.
  if (devices.empty()) devices.push_back(&v1::Hardware::default_instance());
  return devices;
}

std::vector<std::string> FailedFields(
    const v1::EvaluateMatrixRequest& matrix,
    const std::vector<const v1::Hardware*>& devices,
    const v1::Evaluation& cell) {
  const v1::Filter& filter = matrix.filter();
  std::set<std::string> failed;
  const auto need = [&](const char* field, bool met) {
    if (!met) failed.insert(field);
  };
  const auto within = [](double value, double most) {
    return most == 0 || (value > 0 && value <= most);
  };
  const auto lists = [](const auto& words, const std::string& word) {
    return absl::c_any_of(words, [&](const std::string& each) {
      return absl::EqualsIgnoreCase(each, word);
    });
  };

  const double decode = cell.speed().decode_tokens_per_second();
  const v1::Workload& workload =
      EntryWithId(SharedCatalog()->contents().workloads(), cell.workload());
  need("worst_fit", within(cell.fit(), filter.worst_fit()));
  need("min_score", cell.score() >= filter.min_score());
  need("min_decode_tokens_per_second",
       decode >= filter.min_decode_tokens_per_second());
  need("max_ttft_ms", within(cell.speed().ttft_ms(), filter.max_ttft_ms()));
  need("max_price_usd",
       within(
           IsDoubted(matrix.buyer(), cell) ? 0 : PriceFor(matrix.buyer(), cell),
           filter.max_price_usd()));
  need("published_only",
       cell.published_file_known() || !filter.published_only());
  need("exclude_too_slow", !filter.exclude_too_slow() || !Runs(cell.fit()) ||
                               decode >= workload.usable_tokens_per_second());
  need("exclude_quants", !lists(filter.exclude_quants(), cell.quant()));

  const v1::Model& model = ModelWithId(cell.model_id());
  need("exclude_models", !lists(filter.exclude_models(), model.id()));
  need("exclude_families", !lists(filter.exclude_families(), model.family()));
  need("licenses",
       filter.licenses().empty() || lists(filter.licenses(), model.license()));
  need("min_parameter_count",
       model.parameter_count() >= filter.min_parameter_count());
  need("max_parameter_count",
       filter.max_parameter_count() == 0 ||
           model.parameter_count() <= filter.max_parameter_count());
  for (const int capability : filter.capabilities())
    need("capabilities",
         absl::c_linear_search(model.capabilities(), capability));

  need("exclude_hardware", !lists(filter.exclude_hardware(), MachineOf(cell)));
  double watts = 0;
  for (const v1::Hardware* device : devices) {
    need("exclude_hardware", !lists(filter.exclude_hardware(), device->id()));
    need("exclude_vendors", !lists(filter.exclude_vendors(), device->vendor()));
    need("vendors",
         filter.vendors().empty() || lists(filter.vendors(), device->vendor()));
    need("segments",
         filter.segments().empty() ||
             absl::c_linear_search(filter.segments(), device->segment()));
    need("max_power_watts",
         within(device->power_watts(), filter.max_power_watts()));
    watts += device->power_watts();
  }
  need("max_power_watts", within(watts, filter.max_power_watts()));
  return {failed.begin(), failed.end()};
}

NaiveRow RowOfCell(const v1::EvaluateMatrixRequest& request,
                   const v1::Evaluation& cell, int index) {
  const double price = PriceFor(request.buyer(), cell);
  const bool doubted = IsDoubted(request.buyer(), cell);
  const auto row = [&](int tier, double value) {
    return NaiveRow{
        .standing = {.tier = tier,
                     .value = static_cast<float>(value),
                     .negated_score = static_cast<float>(-cell.score()),
                     .index = index},
        .price = Runs(cell.fit()) ? price : 0,
        .doubted = doubted};
  };
  if (!Runs(cell.fit())) return row(cell.fit(), 0);
  const v1::Speed& speed = cell.speed();
  const int tier = doubted ? 1 : 0;
  switch (request.rank_by()) {
    case v1::RANK_BY_DECODE:
      return row(0, -speed.decode_tokens_per_second());
    case v1::RANK_BY_TTFT:
      return row(0, speed.ttft_ms());
    case v1::RANK_BY_PRICE:
      return price == 0 ? row(2, 0) : row(tier, price);
    case v1::RANK_BY_VALUE:
      return price == 0 ? row(2, 0)
                        : row(tier, -speed.total_tokens_per_second() / price);
    default:
      return row(0, -cell.score());
  }
}

// `members` are one of each model, in order.
NaiveRow RowOfBasket(v1::Combine combine,
                     const std::vector<NaiveRow>& members) {
  NaiveRow row = std::ranges::max(members, {}, &NaiveRow::standing);
  double value = 0;
  double score = 0;
  for (const NaiveRow& member : members) {
    row.members.push_back(member.standing.index);
    row.price = row.price > 0 && member.price > 0
                    ? std::max(row.price, member.price)
                    : 0;
    value += member.standing.value;
    score += member.standing.negated_score;
  }
  if (combine == v1::COMBINE_MEAN) {
    const auto count = static_cast<double>(members.size());
    row.standing.value =
        row.standing.tier == 2 ? 0 : static_cast<float>(value / count);
    row.standing.negated_score = static_cast<float>(score / count);
  }
  return row;
}

// The place of a cell's machine and count among the grid's.
int SetupOfCell(const v1::EvaluateMatrixRequest& request, size_t cell_count,
                int index) {
  const int counts = std::max(1, request.device_counts_size());
  const int per_machine =
      request.quants_size() * request.workloads_size() * counts;
  const int per_model = static_cast<int>(cell_count) / request.models_size();
  return (index % per_model / per_machine * counts) + (index % counts);
}

std::vector<NaiveRow> BasketsOf(const v1::EvaluateMatrixRequest& request,
                                const std::vector<NaiveCell>& cells,
                                const std::vector<NaiveRow>& ranked) {
  std::map<int, std::map<std::string, NaiveRow>> by_setup;
  for (const NaiveRow& row : ranked) {
    const v1::Evaluation& cell = cells[row.standing.index].answer;
    if (Runs(cell.fit())) {
      by_setup[SetupOfCell(request, cells.size(), row.standing.index)]
          .try_emplace(cell.model_id(), row);
    }
  }
  std::vector<NaiveRow> baskets;
  for (const auto& [setup, by_model] : by_setup) {
    if (std::ssize(by_model) < request.models_size()) continue;
    std::vector<NaiveRow> members;
    for (const std::string& model : request.models())
      members.push_back(by_model.at(model));
    baskets.push_back(RowOfBasket(request.basket().combine(), members));
  }
  std::ranges::sort(baskets, {}, &NaiveRow::standing);
  return baskets;
}

std::string GroupOf(const v1::EvaluateMatrixRequest& request,
                    const v1::Evaluation& cell) {
  const std::string values[] = {"",
                                cell.model_id(),
                                MachineOf(cell),
                                cell.quant(),
                                cell.workload(),
                                absl::StrCat(cell.options().device_count()),
                                ModelWithId(cell.model_id()).family()};
  std::string group;
  for (const int axis : request.best_per())
    absl::StrAppend(&group, values[axis], "/");
  return group;
}

// Of rows in rank order, those that no other matches or beats on both counts.
// An outdated price beats no current one, and must pass all those that are
// kept.
std::vector<NaiveRow> LadderOf(v1::RankBy rank_by,
                               const std::vector<NaiveRow>& ranked) {
  const auto terms = [&](const NaiveRow& row) {
    return std::pair(row.price,
                     rank_by == v1::RANK_BY_PRICE
                         ? std::pair(0, row.standing.negated_score)
                         : std::pair(row.standing.tier, row.standing.value));
  };
  std::vector<NaiveRow> kept;
  for (const bool doubted : {false, true}) {
    std::vector<NaiveRow> tier;
    absl::c_copy_if(ranked, std::back_inserter(tier), [&](const NaiveRow& row) {
      return row.price > 0 && row.doubted == doubted &&
             absl::c_all_of(kept, [&](const NaiveRow& other) {
               return terms(row).first > terms(other).first &&
                      terms(row).second < terms(other).second;
             });
    });
    for (size_t a = 0; a < tier.size(); ++a) {
      const auto mine = terms(tier[a]);
      bool beaten = false;
      for (size_t b = 0; b < tier.size() && !beaten; ++b) {
        const auto other = terms(tier[b]);
        beaten = other.first <= mine.first && other.second <= mine.second &&
                 (other != mine || b < a);
      }
      if (!beaten) kept.push_back(tier[a]);
    }
  }
  std::ranges::sort(kept, {}, &NaiveRow::standing);
  return kept;
}

}  // namespace

std::vector<NaiveCell> EvaluateEach(const v1::EvaluateMatrixRequest& matrix) {
  std::vector<v1::EvaluateRequest> setups;
  for (const std::string& name : matrix.hardware())
    setups.emplace_back().set_hardware(name);
  for (const v1::Hardware& device : matrix.custom_hardware())
    *setups.emplace_back().mutable_custom_hardware() = device;
  for (const v1::Machine& machine : matrix.machines())
    *setups.emplace_back().mutable_machine() = machine;
  std::vector<int> counts(matrix.device_counts().begin(),
                          matrix.device_counts().end());
  if (counts.empty()) counts = {0};

  std::vector<NaiveCell> cells;
  for (const std::string& model : matrix.models()) {
    for (v1::EvaluateRequest request : setups) {
      request.set_model(model);
      *request.mutable_options() = matrix.options();
      *request.mutable_buyer() = matrix.buyer();
      for (const std::string& quant : matrix.quants()) {
        request.set_quant(quant);
        for (const std::string& workload : matrix.workloads()) {
          request.set_workload(workload);
          for (const int count : counts) {
            request.mutable_options()->set_device_count(count);
            NaiveCell& cell =
                cells.emplace_back(NaiveCell{.answer = Ask(request)});
            cell.failed_fields =
                FailedFields(matrix, DevicesOf(request), cell.answer);
          }
        }
      }
    }
  }
  return cells;
}

std::vector<NaiveRow> NaiveRows(const v1::EvaluateMatrixRequest& request,
                                const std::vector<NaiveCell>& cells) {
  std::vector<NaiveRow> ranked;
  for (int i = 0; i < std::ssize(cells); ++i) {
    if (cells[i].failed_fields.empty())
      ranked.push_back(RowOfCell(request, cells[i].answer, i));
  }
  std::ranges::sort(ranked, {}, &NaiveRow::standing);
  if (request.has_basket()) ranked = BasketsOf(request, cells, ranked);
  std::set<std::string> seen;
  std::vector<NaiveRow> rows;
  for (const NaiveRow& row : ranked) {
    if (request.best_per().empty() ||
        seen.insert(GroupOf(request, cells[row.standing.index].answer))
            .second) {
      rows.push_back(row);
    }
  }
  if (request.pareto_only()) rows = LadderOf(request.rank_by(), rows);
  if (request.rank_by() == v1::RANK_BY_NONE) {
    std::ranges::sort(rows, {}, [&](const NaiveRow& row) {
      const int index = row.standing.index;
      return request.has_basket() ? SetupOfCell(request, cells.size(), index)
                                  : index;
    });
  }
  return rows;
}

}  // namespace fitmatrix
