#pragma once

#include <exception>

namespace cutwater {

/// A second base for an error that is reported only once, and so must be told when nobody has heard it.
class ReportedOnce {
 public:
  virtual void report_again() const noexcept = 0;

 protected:
  ~ReportedOnce() = default;
};

/// Runs `action` where nothing may be thrown, as in a destructor, and says whether it succeeded. It is for
/// failures that last, so that a later call meets them again and reports them.
template <class Action>
bool best_effort(const Action& action) noexcept {
  try {
    action();
    return true;
  } catch (const ReportedOnce& error) {
    error.report_again();
    return false;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace cutwater
