// Asks the engine of the built-in catalog, in textproto.

#ifndef FITMATRIX_TESTS_ENGINE_ASKING_H_
#define FITMATRIX_TESTS_ENGINE_ASKING_H_

#include <memory>
#include <string>
#include <vector>

#include "catalog/index_of_id.h"
#include "catalog/load.h"
#include "engine/engine.h"
#include "tests/support/matchers.h"

namespace fitmatrix {

inline const std::shared_ptr<const Catalog>& SharedCatalog() {
  static const auto* const catalog = new auto(Unwrap(LoadCatalog()));
  return *catalog;
}

inline const v1::Model& ModelWithId(const std::string& id) {
  const auto& models = SharedCatalog()->contents().models();
  return models[IndexOfId(models, id)];
}

inline const Engine& SharedEngine() {
  static const auto* const engine = new auto(Engine::Create(SharedCatalog()));
  return **engine;
}

inline v1::Evaluation Ask(v1::EvaluateRequest request) {
  request.set_view(v1::VIEW_BASIC);
  return Unwrap(SharedEngine().Evaluate(request)).evaluation();
}

inline v1::Evaluation Ask(const std::string& model, const std::string& hardware,
                          const std::string& quant,
                          const std::string& options = "",
                          const std::string& workload = "chat") {
  v1::EvaluateRequest request;
  request.set_model(model);
  request.set_hardware(hardware);
  request.set_quant(quant);
  request.set_workload(workload);
  *request.mutable_options() = ParseText<v1::Options>(options);
  return Ask(request);
}

inline std::vector<v1::EvaluateMatrixResponse> Drain(
    const v1::EvaluateMatrixRequest& request) {
  const auto stream = Unwrap(SharedEngine().OpenMatrix(request));
  std::vector<v1::EvaluateMatrixResponse> messages;
  v1::EvaluateMatrixResponse reused;
  while (!stream->done()) {
    EXPECT_TRUE(stream->Next([] { return false; }, &reused).ok());
    messages.push_back(reused);
  }
  return messages;
}

inline std::vector<v1::Row> RowsOf(const v1::EvaluateMatrixRequest& request) {
  std::vector<v1::Row> rows;
  for (const v1::EvaluateMatrixResponse& message : Drain(request)) {
    rows.insert(rows.end(), message.rows().begin(), message.rows().end());
  }
  return rows;
}

inline constexpr char kLlama8b[] = "llama-3.1-8b-instruct";
inline constexpr char kCoder30b[] = "qwen3-coder-30b-a3b-instruct";
inline constexpr char kRtx4090[] = "rtx-4090-24gb";
inline constexpr char kRtx3060[] = "rtx-3060-12gb";
inline constexpr char kB200[] = "b200-180gb";

}  // namespace fitmatrix

#endif  // FITMATRIX_TESTS_ENGINE_ASKING_H_
