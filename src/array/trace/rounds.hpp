#pragma once

// Where a long trace is cut. The lines between two cuts are a round, and kernels do not span rounds.
//
// A loop is found as a repetition in the tokens of its lines. It is cut at the same place in each period,
// where the fewest bytes are live, so every round has the same kernels. The cuts lie in the past: by the time
// that they are made, the temporaries before them have been dropped, and the lines after the last one stay in
// the trace.
//
//     lines:  setup | step step step step | step step step step | step step st
//                   ^ the loop's start    ^ a cut               ^ the last cut
//
// A loop whose branches vary has no period, and each stretch of it would be a new kernel. It is cut after
// each statement instead, of which it has only a few.
//
// All of this depends only on the lines that lead to the result, so a program is cut alike each time that it
// runs.

#include <span>
#include <vector>

#include "array/trace/snapshot.hpp"

namespace cutwater::detail {

/// A trace is searched for a cut once a line waits for one that is this far back. It is about as many as one
/// kernel holds, and the device idles for no more than 30 µs while they are recorded.
inline constexpr Line lines_before_look = 128;

/// Fewer pending nodes than this are one small flush, however far apart their lines are.
inline constexpr std::size_t least_nodes = 16;

struct Rounds {
  std::vector<Line> cuts;    ///< Ascending. Each is the first line of a round.
  std::vector<Node*> live;   ///< The pending nodes before the last cut that are needed after it.
  bool is_loop = false;      ///< The lines before the last cut repeat.
  bool is_prologue = false;  ///< They lead up to a loop.
};

/// For an overdue trace: the rounds from `oldest` on that can be flushed now, if any. It sets when to look
/// next.
Rounds finished_rounds(Trace& trace, Line oldest);

/// For a flush of `roots`: the rounds of the loop that they come from, if they do.
Rounds rounds_before(Trace& trace, std::span<Node* const> roots);

/// Adds a cut after each statement of a sorted snapshot's lines outside a loop, if they come from one whose
/// branches vary. It adds to the snapshot's lineage.
void part_statements(Snapshot& snapshot, Rounds& rounds);

}  // namespace cutwater::detail
