#include <gtest/gtest.h>

#include <cstdint>
#include <random>

#include "support/seeds.hpp"

using Harness = int(const std::uint8_t*, std::size_t);
extern "C" Harness fuzz_cubin, fuzz_fatbin, fuzz_npy, fuzz_ptx, fuzz_signature;

namespace cutwater::fuzz {
namespace {

std::string mutated(std::string bytes, std::mt19937& random) {
  for (auto changes = 1 + random() % 3; changes != 0 && !bytes.empty(); --changes) {
    const std::size_t at = random() % bytes.size();
    const std::size_t from = random() % bytes.size();
    switch (random() % 6) {
      case 0: bytes.erase(at, 1 + from % 16); break;
      case 1: bytes.insert(at, bytes.substr(from, 1 + at % 16)); break;
      case 2: bytes[at] = static_cast<char>(from); break;
      default: bytes[at] = bytes[from];
    }
  }
  return bytes;
}

void run_over_seeds(const std::string& name, Harness& harness) {
  const std::map<std::string, std::string> seeds = testing::read_seeds(name);
  ASSERT_FALSE(seeds.empty());
  std::mt19937 random(1);
  for (const auto& [file, seed] : seeds) {
    for (int round = 0; round < 200; ++round) {
      const std::string input = round == 0 ? seed : mutated(seed, random);
      ASSERT_NO_THROW(harness(reinterpret_cast<const std::uint8_t*>(input.data()), input.size()))
          << file << ", round " << round;
    }
  }
}

TEST(Fuzz, CubinHarnessFindsNothingNearItsSeeds) { run_over_seeds("cubin", fuzz_cubin); }
TEST(Fuzz, FatbinHarnessFindsNothingNearItsSeeds) { run_over_seeds("fatbin", fuzz_fatbin); }
TEST(Fuzz, NpyHarnessFindsNothingNearItsSeeds) { run_over_seeds("npy", fuzz_npy); }
TEST(Fuzz, PtxHarnessFindsNothingNearItsSeeds) { run_over_seeds("ptx", fuzz_ptx); }
TEST(Fuzz, SignatureHarnessFindsNothingNearItsSeeds) { run_over_seeds("signature", fuzz_signature); }

}  // namespace
}  // namespace cutwater::fuzz
