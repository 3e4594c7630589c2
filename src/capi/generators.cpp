#include "capi/conversions.hpp"

using namespace cutwater;
using namespace cutwater::capi;

cw_status cw_generator_create(const uint64_t* seed, uint64_t words, cw_generator* generator) {
  return giving(generator, [&] {
    return make<cw_generator>(words == 0 ? random::Generator()
                                         : random::Generator(to_span(seed, words, "the seed")));
  });
}

cw_status cw_generator_state(cw_generator generator, uint64_t* key, uint64_t* position, uint64_t* children) {
  return guarded([&] {
    clear_optional(key, position, children);
    const auto state = get(generator)->generator.state();
    set_optional(key, state.key);
    set_optional(position, state.position);
    set_optional(children, state.children);
  });
}

cw_status cw_generator_set_state(cw_generator generator, uint64_t key, uint64_t position, uint64_t children) {
  return guarded([&] { get(generator)->generator.set_state({key, position, children}); });
}

cw_status cw_generator_spawn(cw_generator generator, cw_generator* child) {
  return giving(child, [&] { return make<cw_generator>(get(generator)->generator.spawn(1).front()); });
}

cw_status cw_generator_release(cw_generator generator) {
  return guarded([&] { release(generator); });
}
