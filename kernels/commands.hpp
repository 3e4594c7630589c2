#pragma once

// What the host tells the kernel of commands.cuh.

#include "geometry.hpp"

namespace cutwater::kernels {

constexpr int most_command_threads = 1024;

/// One array of a command, or a number.
struct CommandOperand {
  u64 address;   ///< A number has its bits here, and goes on in the steps if it has 16 bytes.
  int row_step;  ///< In bytes.
  int column_step;
};

/// One line, over `rows` times `columns` elements. A reduction has a result for each row.
struct Command {
  unsigned word;     ///< Which code runs it.
  unsigned numbers;  ///< A bit for each input that is a number.
  unsigned rows;
  unsigned columns;
  CommandOperand output;
  CommandOperand inputs[3];
};

/// It fills the 4 KB of parameters that every driver takes.
struct CommandTable {
  static constexpr int capacity = 51;

  i64 count;
  Command commands[capacity];
};

}  // namespace cutwater::kernels
