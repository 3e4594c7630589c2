#include "core/gpu_models.hpp"

#include <vector>

#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater {

const GpuModel& gpu_model(int architecture) {
  static constexpr GpuModel models[] = {{52, 2048, 48},  {60, 2048, 48},   {61, 2048, 48}, {70, 2048, 96},
                                        {75, 1024, 64},  {80, 2048, 163},  {86, 1536, 99}, {89, 1536, 99},
                                        {90, 2048, 227}, {100, 2048, 227}, {120, 1536, 99}};
  std::vector<int> known;
  for (const GpuModel& model : models) {
    if (model.architecture == architecture) return model;
    known.push_back(model.architecture);
  }
  throw ValueError(cat("The cpu_architecture setting (CUTWATER_CPU_ARCHITECTURE) is ", architecture,
                       ". Choose from: ", join(known), '.'));
}

}  // namespace cutwater
