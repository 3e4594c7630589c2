#pragma once

#include <string>
#include <utility>
#include <vector>

#include "backend/backend.hpp"

namespace cutwater::backend::cpu {

/// A launch, with copies of all that it points to.
class RecordedLaunch {
 public:
  explicit RecordedLaunch(const Launch& launch)
      : launch_(launch),
        parameters_(launch.parameters.begin(), launch.parameters.end()),
        name_(launch.name),
        touched_(launch.touched.begin(), launch.touched.end()) {
    for (const Label& label : launch.labels) labels_.emplace_back(label, label.name);
  }

  void operator()(Stream& stream) const {
    std::vector<Label> labels;
    labels.reserve(labels_.size());
    for (const auto& [label, name] : labels_) labels.push_back({label.address, name, label.bytes});
    Launch launch = launch_;
    launch.parameters = parameters_;
    launch.name = name_;
    launch.labels = labels;
    launch.touched = touched_;
    stream.launch(launch);
  }

 private:
  Launch launch_;
  std::vector<std::byte> parameters_;
  std::string name_;
  std::vector<Touched> touched_;
  std::vector<std::pair<Label, std::string>> labels_;
};

}  // namespace cutwater::backend::cpu
