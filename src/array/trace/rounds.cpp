#include "array/trace/rounds.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "array/trace/liveness.hpp"
#include "array/trace/periods.hpp"

namespace cutwater::detail {
namespace {

/// With no period in this many lines, a trace is cut all the same. So the longest step has half as many.
constexpr Line most_lines = Trace::logged_lines / 2;

/// Such a cut leaves this many lines, whose temporaries may still have names.
constexpr Line lines_left = 64;

/// Follows the trace's loop up to its last line, or forgets it if the lines from `oldest` on are not of it.
void follow_loop(Trace& trace, Line oldest) {
  if (!trace.loop) return;
  Loop& loop = *trace.loop;
  if (oldest >= loop.end || trace.lines() - loop.end + loop.period > Trace::logged_lines)
    return trace.loop.reset();
  while (loop.end < trace.lines() && !loop.has_ended) {
    loop.has_ended = trace.token(loop.end) != trace.token(loop.end - loop.period);
    loop.end += loop.has_ended ? 0 : 1;
  }
}

/// `nodes` are the awake ones from some line on.
std::optional<Loop> find_loop(const Trace& trace, std::span<Node* const> nodes) {
  const Line first = std::max(nodes.front()->line, trace.lines() - Trace::logged_lines);
  std::vector<std::uint16_t> tokens;
  for (Line line = first; line < trace.lines(); ++line) tokens.push_back(trace.token(line));
  const std::optional<Repetition> found = find_repetition(tokens);
  if (!found) return std::nullopt;
  const Line period = found->period;
  const Line end = first + found->end;
  // A loop's first line reads something else than in later periods, so its token may differ.
  const Line start = std::max(first, first + found->start - 1);
  // The last period's temporaries may still have names, and its results no readers.
  const Line sample = std::max(start, end - 3 * period);
  const Line quietest = quietest_line(nodes, std::max(sample + 1, end - 2 * period), period);
  const Fusion fusion = fusion_of_periods(nodes, start, sample, period);
  return Loop{.start = start + (quietest - start) % period,
              .end = end,
              .period = period,
              .round = period * fusion.periods,
              .batch = fusion.batch,
              .collects = fusion.collects,
              .has_ended = end != trace.lines()};
}

/// Whether it may be no more than the way that one expression was written, which one kernel can hold.
bool is_unrolled(const std::optional<Loop>& loop) {
  return loop && loop->collects && loop->end - loop->start < static_cast<Line>(Program::most_instructions);
}

/// The loop's cuts after `first`, up to and including `last`.
std::vector<Line> cuts_of(const Loop& loop, Line first, Line last) {
  std::vector<Line> cuts;
  const Line passed = first < loop.start ? 0 : (first - loop.start) / loop.round + 1;
  for (Line cut = loop.start + passed * loop.round; cut <= std::min(last, loop.end); cut += loop.round)
    cuts.push_back(cut);
  return cuts;
}

/// Fills `rounds.live` in. What expands is left to its readers, unless a loop carries it.
void find_live(std::span<Node* const> nodes, const std::optional<Loop>& loop, Rounds& rounds) {
  auto next_cut = rounds.cuts.begin();
  for (Node* node : nodes) {
    next_cut = std::upper_bound(next_cut, rounds.cuts.end(), node->line);
    if (next_cut == rounds.cuts.end()) return;
    const Line last = last_read(*node);
    if (loop && node->line >= loop->start && last >= *next_cut)
      node->source_elements = std::numeric_limits<std::int64_t>::max();
    if ((node->is_held() || last >= rounds.cuts.back()) && !node->expands()) rounds.live.push_back(node);
  }
}

/// A bit for the hash of each statement, and how many there are.
std::pair<std::uint64_t, std::size_t> vocabulary_of(std::span<Node* const> nodes,
                                                    std::span<const Line> starts) {
  std::uint64_t vocabulary = 0;
  std::uint32_t hash = 0;
  const auto end_statement = [&] { vocabulary |= std::uint64_t{1} << (std::exchange(hash, 0) >> 26); };
  auto start = starts.begin();
  for (const Node* node : nodes) {
    if (start != starts.end() && node->line >= *start) {
      end_statement();
      ++start;
    }
    hash = (hash + static_cast<std::uint32_t>(node->kind) * 256 + node->op + 1) * 0x9e3779b1;
  }
  end_statement();
  return {vocabulary, starts.size() + 1};
}

}  // namespace

Rounds finished_rounds(Trace& trace, Line oldest) {
  const Line now = trace.last_look = trace.lines();
  trace.next_look = now + std::min(now - oldest, most_lines) / 2;
  const std::vector<Node*> nodes = trace.awake_since(oldest);
  if (nodes.empty()) return {};
  oldest = nodes.front()->line;
  Rounds rounds;
  follow_loop(trace, oldest);
  if (trace.loop && trace.loop->has_ended && cuts_of(*trace.loop, oldest, now).empty()) trace.loop.reset();
  if (!trace.loop && nodes.size() >= least_nodes) {
    trace.loop = find_loop(trace, nodes);
    if (is_unrolled(trace.loop)) trace.loop.reset();
  }
  if (const std::optional<Loop>& loop = trace.loop) {
    rounds.is_prologue = oldest < loop->start;
    rounds.is_loop = !rounds.is_prologue;
    rounds.cuts = rounds.is_prologue ? std::vector{loop->start} : cuts_of(*loop, oldest, now - loop->period);
    if (rounds.is_loop && !loop->has_ended)
      rounds.cuts.resize(rounds.cuts.size() / loop->batch * loop->batch);
    const Line last =
        rounds.cuts.empty() ? oldest - (oldest - loop->start) % loop->round : rounds.cuts.back();
    trace.next_look = last + loop->batch * loop->round + loop->period - 1;
  }
  if (rounds.cuts.empty() && now - oldest >= most_lines && nodes.size() >= least_nodes) {
    trace.loop.reset();
    const std::vector<Line> starts = statement_starts(nodes);
    const auto later = std::ranges::upper_bound(starts, now - lines_left);
    rounds = {.cuts = {later != starts.begin() && *std::prev(later) > (oldest + now) / 2 ? *std::prev(later)
                                                                                         : now - lines_left}};
    trace.next_look = now;
  }
  find_live(nodes, trace.loop, rounds);
  return rounds;
}

Rounds rounds_before(Trace& trace, std::span<Node* const> roots) {
  Line oldest = no_line;
  Line last = 0;
  bool is_long = false;
  for (const Node* root : roots) {
    if (root->trace != &trace || root->oldest >= root->line) continue;
    oldest = std::min(oldest, root->oldest);
    last = std::max(last, root->line);
    is_long = is_long || root->line - root->oldest >= lines_before_look;
  }
  const bool continues = trace.loop && oldest < trace.loop->end;
  if (!is_long && !continues) [[likely]] {
    return {};
  }
  follow_loop(trace, oldest);
  // Later lines are no part of this flush, and there may be any number of them.
  if (trace.lines() - last > most_lines) return {};
  const std::vector<Node*> nodes = trace.awake_since(std::max(oldest, last - Trace::logged_lines));
  if (nodes.empty()) return {};
  if (!trace.loop && is_long && nodes.size() >= least_nodes) {
    const std::optional<Loop> loop = find_loop(trace, nodes);
    if (is_unrolled(loop)) return {.is_loop = true};
    trace.loop = loop;
  }
  if (!trace.loop) return {};
  Rounds rounds{.cuts = cuts_of(*trace.loop, nodes.front()->line, last), .is_loop = true};
  find_live(nodes, trace.loop, rounds);
  return rounds;
}

void part_statements(Snapshot& snapshot, Rounds& rounds) {
  Lineage& lineage = snapshot.lineage;
  std::span<Node* const> nodes = snapshot.pending();
  if (snapshot.is_mixed() || nodes.size() < 2) return;
  if (rounds.is_loop && !rounds.cuts.empty())
    nodes = {std::ranges::lower_bound(nodes, rounds.cuts.back(), {}, &Node::line), nodes.end()};
  if (nodes.size() < 2) return;
  std::uint32_t hash = 0;
  for (const Node* node : nodes) hash = (hash + node->token + 1) * 0x9e3779b1;
  const bool is_known = lineage.recognises(hash >> 16);
  const bool is_long = !rounds.is_loop && std::ssize(nodes) >= lines_before_look;
  // A value's first flush has no history to be unlike, and is often its only one.
  if (!is_long && (is_known ? !lineage.keeps_changing() : !snapshot.has_history())) return;
  const std::vector<Line> starts = statement_starts(nodes);
  const auto [vocabulary, statements] = vocabulary_of(nodes, starts);
  if (!is_known) lineage.learn(vocabulary);
  const bool recombines =
      is_long && statements >= 16 &&
      static_cast<std::size_t>(std::popcount(vocabulary)) <= std::min<std::size_t>(statements / 4, 32);
  if (!recombines && !lineage.keeps_changing()) return;
  rounds.cuts.insert(rounds.cuts.end(), starts.begin(), starts.end());
  std::ranges::sort(rounds.cuts);
}

}  // namespace cutwater::detail
