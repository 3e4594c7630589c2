#pragma once

// For programs that check calls, and give the number of failures as their status.

#include <cstdio>

inline int failures = 0;

inline void expect(bool holds, const char* what) {
  if (!holds) std::printf("Failed: %s\n", what);
  failures += holds ? 0 : 1;
}

#define EXPECT(...) expect(__VA_ARGS__, #__VA_ARGS__)
#define WORKS(...) expect((__VA_ARGS__) == 0, #__VA_ARGS__)
