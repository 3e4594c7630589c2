#pragma once

#include <memory>

namespace cutwater {

/// Stands for the calling thread, as its id cannot, since ids are reused. It expires when the thread ends,
/// and may still be asked for while the thread's other objects are being destroyed.
std::weak_ptr<void> thread_token();

}  // namespace cutwater
