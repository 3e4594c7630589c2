#pragma once

// Each call is written once, as a function that takes the call's arguments and throws a Refusal or returns. A
// row then exports it under a name of the driver, of the runtime or of a library:
//
//     void query_stream(Handle<Stream> stream) { ... }
//     CUTWATER_DRIVER(cuStreamQuery, query_stream);
//
// The exported symbol is an indirect function, which the loader resolves to a wrapper with those parameters.
// A function may leave out trailing parameters that it does not need.

#include "stand_ins/session/session.hpp"

namespace cutwater::stand_in {

/// Holds the session's lock round `body(closure)`, and gives the status of the symbol's face.
int run_call(const Symbol& symbol, void (*body)(const void*), const void* closure) noexcept;

template <auto function, const Symbol& symbol>
struct Entry;

template <class... Parameters, void (*function)(Parameters...), const Symbol& symbol>
struct Entry<function, symbol> {
  static int call(Parameters... arguments) noexcept {
    const auto body = [&] { function(arguments...); };
    return run_call(
        symbol, [](const void* closure) { (*static_cast<decltype(&body)>(closure))(); }, &body);
  }
};

/// For a call that only tunes or observes a GPU.
inline void do_nothing() {}

/// `cuInit`.
void start();

/// What a call that we lack does. See names/.
int lack_call(const Symbol& symbol) noexcept;

}  // namespace cutwater::stand_in

/// For a call that gives no status, or needs no session.
#define CUTWATER_EXPORTED extern "C" [[gnu::visibility("default")]]

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, and a function may be a template's.
#define CUTWATER_ROW(name, shown, face, per_thread, ...)                           \
  constexpr Symbol symbol_##name{#shown, Face::face, per_thread};                  \
  extern "C" auto resolve_##name()->void (*)() {                                   \
    return reinterpret_cast<void (*)()>(&Entry<__VA_ARGS__, symbol_##name>::call); \
  }                                                                                \
  CUTWATER_EXPORTED [[gnu::ifunc("resolve_" #name)]] void name()

#define CUTWATER_DRIVER(name, ...) CUTWATER_ROW(name, name, driver, false, __VA_ARGS__)
#define CUTWATER_RUNTIME(name, ...) CUTWATER_ROW(name, name, runtime, false, __VA_ARGS__)
#define CUTWATER_CUBLAS(name, ...) CUTWATER_ROW(name, name, cublas, false, __VA_ARGS__)

// A call that takes or implies a stream has a second name, for `nvcc --default-stream per-thread`.
#define CUTWATER_WITH_TWIN(name, suffix, face, ...)   \
  CUTWATER_ROW(name, name, face, false, __VA_ARGS__); \
  CUTWATER_ROW(name##suffix, name, face, true, __VA_ARGS__)

#define CUTWATER_DRIVER_ON_STREAM(name, ...) CUTWATER_WITH_TWIN(name, _ptsz, driver, __VA_ARGS__)
#define CUTWATER_RUNTIME_ON_STREAM(name, ...) CUTWATER_WITH_TWIN(name, _ptsz, runtime, __VA_ARGS__)
#define CUTWATER_DRIVER_ON_DEFAULT(name, ...) CUTWATER_WITH_TWIN(name, _ptds, driver, __VA_ARGS__)
#define CUTWATER_RUNTIME_ON_DEFAULT(name, ...) CUTWATER_WITH_TWIN(name, _ptds, runtime, __VA_ARGS__)

#define CUTWATER_BOTH(driver, runtime, ...) \
  CUTWATER_DRIVER(driver, __VA_ARGS__);     \
  CUTWATER_RUNTIME(runtime, __VA_ARGS__)
#define CUTWATER_BOTH_ON_STREAM(driver, runtime, ...) \
  CUTWATER_DRIVER_ON_STREAM(driver, __VA_ARGS__);     \
  CUTWATER_RUNTIME_ON_STREAM(runtime, __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)
