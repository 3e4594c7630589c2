#include "array/schedule/grouping.hpp"

#include <algorithm>

#include "array/schedule/lowering.hpp"
#include "array/schedule/planning.hpp"
#include "core/text.hpp"
#include "cutwater/error.hpp"

namespace cutwater::detail {
namespace {

constexpr std::uint32_t unplaced = UINT32_MAX;

/// How far back a root looks for a kernel, which keeps the pass linear and values short-lived.
constexpr std::uint32_t most_candidates = 8;

/// Outputs that share nothing save only a launch by sharing a kernel, and each count of them is a new kernel.
constexpr std::size_t most_unrelated_outputs = 4;

template <class Items>
bool has_slot(const Items& items, Slot slot) {
  return std::ranges::any_of(items, [slot](const auto& item) { return item.slot == slot; });
}

class Grouping {
 public:
  Grouping(const Dataflow& flow, const Costs& costs, TileChoices& choices, Stores& stores)
      : flow_(flow),
        costs_(costs),
        choices_(choices),
        stores_(stores),
        kernel_of_(flow.size(), unplaced),
        last_load_(flow.size()),
        last_inlined_(flow.size()),
        lowering_(flow, costs, stores, kernel_of_) {}

  std::vector<Step> run() {
    find_sole_readers();
    std::vector<Slot> waiting;
    for (Slot slot = 0; slot < flow_.size(); ++slot) {
      if (flow_.is_pending(slot) && stores_[slot].is_root) waiting.push_back(slot);
      while (!waiting.empty()) {
        if (const std::optional<Refusal> refusal = place(waiting.back())) {
          stores_.make_root(refusal->obstacle, refusal->reason);
          waiting.push_back(refusal->obstacle);
        } else {
          waiting.pop_back();
        }
      }
    }
    return drop_unused_outputs();
  }

 private:
  using Slots = SmallVector<Slot, 8>;

  struct Group {
    Slots members;
    Step step;
  };

  /// Finds the one root, if there is only one, whose kernel reads each value.
  void find_sole_readers() {
    constexpr Slot several = no_slot - 1;
    sole_reader_.assign(flow_.size(), no_slot);
    for (Slot slot = flow_.size(); slot-- > 0;) {
      if (!flow_.is_pending(slot)) continue;
      const Slot root = stores_[slot].is_root ? slot : sole_reader_[slot];
      flow_.for_each_source(slot, [&](Slot source) {
        Slot& known = sole_reader_[source];
        known = known == no_slot || known == root ? root : several;
      });
    }
  }

  /// Gives a refusal if something beneath the root must be stored first.
  std::optional<Refusal> place(Slot root) {
    const Vertex& vertex = flow_[root];
    const auto own = static_cast<std::uint32_t>(groups_.size());
    Step alone;
    if (vertex.kind == NodeKind::task || vertex.kind == NodeKind::unset) {
      alone.work = vertex.kind == NodeKind::task ? Step::Work::task : Step::Work::allocation;
      flow_.for_each_source(root, [&](Slot source) { alone.reads.push_back({source}); });
      alone.writes.push_back({root, stores_[root].reason});
    } else {
      kernel_of_[root] = own;
      if (const std::optional<Refusal> refusal = make_kernel(own, {root}, {root}, alone)) {
        kernel_of_[root] = unplaced;
        if (refusal->obstacle != no_slot && kernel_of_[refusal->obstacle] == unplaced &&
            refusal->obstacle != root && flow_.is_pending(refusal->obstacle))
          return refusal;
        throw ValueError(
            cat("An operation on ", vertex.edge_count, " arrays with ", vertex.shape.size(),
                " axes that do not merge needs more parameters than a kernel can have. Use fewer at once."));
      }
      if (join_earlier(root, alone)) return std::nullopt;
    }
    groups_.push_back({{root}, std::move(alone)});
    note(root, own);
    return std::nullopt;
  }

  void note(Slot root, std::uint32_t kernel) {
    kernel_of_[root] = kernel;
    for (const Read& read : groups_[kernel].step.reads)
      last_load_[read.slot] = std::max(last_load_[read.slot], kernel + 1);
    for (const Inlined& inlined : groups_[kernel].step.inlined)
      last_inlined_[inlined.slot] = std::max(last_inlined_[inlined.slot], kernel);
  }

  std::optional<Refusal> make_kernel(std::uint32_t kernel, const Slots& members, const Slots& outputs,
                                     Step& step) {
    if (const std::optional<Refusal> refusal = lowering_.lower(kernel, members, outputs)) return refusal;
    return plan_step(flow_, stores_, costs_.limits, choices_, lowering_, step);
  }

  /// The first kernel that the root could be in.
  std::uint32_t earliest_kernel(Slot root, const Step& alone) const {
    std::uint32_t earliest = groups_.size() - std::min<std::uint32_t>(groups_.size(), most_candidates);
    // Storing a value lets go of its inputs, from which kernels may compute it that came before it was a
    // root.
    earliest = std::max(earliest, last_inlined_[root]);
    const auto follow = [&](Slot slot) {
      if (kernel_of_[slot] != unplaced) earliest = std::max(earliest, kernel_of_[slot]);
    };
    for (const Read& read : alone.reads) follow(read.slot);
    if (flow_[root].has_base()) {
      const Slot base = flow_.base_of(root);
      follow(base);
      if (last_load_[base] != 0) earliest = std::max(earliest, last_load_[base] - 1);
    }
    return earliest;
  }

  /// Otherwise it leaves the reason in `alone`. It looks at the kernels that share something with the root
  /// first.
  bool join_earlier(Slot root, Step& alone) {
    const std::uint32_t earliest = earliest_kernel(root, alone);
    alone.cut = groups_.empty() ? Cut::none : Cut::unrelated;
    for (const bool wants_related : {true, false}) {
      for (auto kernel = static_cast<std::uint32_t>(groups_.size()); kernel-- > earliest;) {
        const Group& group = groups_[kernel];
        if (is_related(root, alone, group) != wants_related) continue;
        if (!wants_related && !suits_stranger(root, group)) continue;
        const Cut cut = try_join(root, alone, kernel);
        if (cut == Cut::none) return true;
        if (alone.cut == Cut::unrelated) alone.cut = cut;
      }
    }
    return false;
  }

  bool reads_member(Slot root, const Step& alone, const Group& group) const {
    return std::ranges::any_of(group.members, [&](Slot member) {
      return has_slot(alone.reads, member) || (flow_[root].has_base() && flow_.base_of(root) == member);
    });
  }

  bool is_related(Slot root, const Step& alone, const Group& group) const {
    return reads_member(root, alone, group) ||
           std::ranges::any_of(alone.reads,
                               [&](const Read& read) { return has_slot(group.step.reads, read.slot); }) ||
           (alone.reads.empty() && std::ranges::any_of(alone.inlined, [&](const Inlined& each) {
              return has_slot(group.step.inlined, each.slot);
            }));
  }

  bool suits_stranger(Slot root, const Group& group) const {
    return !flow_[root].facts.welcome && flow_[root].kind != NodeKind::reduce &&
           group.step.work == Step::Work::kernel && group.step.kernel.recipe.passes == 0 &&
           group.step.writes.size() < most_unrelated_outputs &&
           std::ranges::none_of(group.members, [&](Slot member) { return flow_[member].facts.welcome; }) &&
           lowering_.space_of(root) == lowering_.space_of(group.members[0]);
  }

  /// What forbids the root to join the group, without lowering anything.
  Cut first_objection(Slot root, const Step& alone, const Group& group) const {
    const Vertex& vertex = flow_[root];
    if (group.step.work == Step::Work::task || group.step.work == Step::Work::allocation) return Cut::order;
    const std::int64_t points = element_count(lowering_.space_of(root));
    const std::int64_t theirs = element_count(group.step.kernel.shape);
    const bool reduces = group.step.kernel.recipe.passes != 0;
    const bool is_small = vertex.kind == NodeKind::reduce || points < theirs;
    const bool follows = reads_member(root, alone, group);
    // A round may end with the next one's first reductions, which then cost no pass over memory.
    const bool ends_round = is_small && follows && vertex.round == flow_[group.members[0]].round + 1;
    if (vertex.round != flow_[group.members[0]].round && !ends_round) return Cut::round;
    if (points < theirs && reduces && !follows) return Cut::shape;
    // A large result that nobody has asked for is not worth writing beside a small one.
    const auto is_large_guess = [&](Slot slot) {
      return flow_[slot].facts.welcome && flow_[slot].kind != NodeKind::reduce &&
             element_count(lowering_.space_of(slot)) >= std::max(points, theirs);
    };
    if (reduces && is_large_guess(root)) return Cut::unrelated;
    if (vertex.kind == NodeKind::reduce && std::ranges::any_of(group.members, is_large_guess))
      return Cut::unrelated;
    if (!vertex.has_base()) return Cut::none;
    // Between two updates in one kernel, the array is never in memory.
    const Slot base = flow_.base_of(root);
    const bool is_inside = std::ranges::count(group.members, base) != 0;
    const bool is_seen =
        flow_[base].kind != NodeKind::update || stores_[base].is_needed_later || stores_[base].is_preserved;
    return is_inside && is_seen ? Cut::order : Cut::none;
  }

  Cut try_join(Slot root, const Step& alone, std::uint32_t kernel) {
    Group& group = groups_[kernel];
    if (const Cut cut = first_objection(root, alone, group); cut != Cut::none) return cut;
    Slots members = group.members;
    members.insert(std::ranges::upper_bound(members, root), root);
    const std::uint32_t own = std::exchange(kernel_of_[root], kernel);
    Slots outputs;
    for (const Slot member : members) {
      const Slot reader = sole_reader_[member];
      const bool stays_inside =
          reader < flow_.size() && kernel_of_[reader] == kernel && last_load_[member] == 0;
      if (!stays_inside || stores_[member].is_needed_later || flow_[member].kind == NodeKind::update)
        outputs.push_back(member);
    }
    Step step{.cut = group.step.cut};
    if (const std::optional<Refusal> refusal = make_kernel(kernel, members, outputs, step)) {
      kernel_of_[root] = own;
      return refusal->cut;
    }
    group = {members, std::move(step)};
    note(root, kernel);
    return Cut::none;
  }

  /// A root that only its own kernel reads needs no memory.
  std::vector<Step> drop_unused_outputs() {
    std::vector<bool> is_used(flow_.size());
    std::vector<Step> steps;
    steps.reserve(groups_.size());
    for (auto kernel = static_cast<std::uint32_t>(groups_.size()); kernel-- > 0;) {
      Group& group = groups_[kernel];
      Slots outputs;
      for (const Write& write : group.step.writes) {
        if (is_used[write.slot] || stores_[write.slot].is_needed_later || flow_[write.slot].has_base())
          outputs.push_back(write.slot);
      }
      if (outputs.empty()) continue;
      if (Step leaner{.cut = group.step.cut};
          outputs.size() < group.step.writes.size() && !make_kernel(kernel, group.members, outputs, leaner))
        group.step = std::move(leaner);
      for (const Read& read : group.step.reads) is_used[read.slot] = true;
      for (const Write& write : group.step.writes) {
        if (flow_[write.slot].has_base()) is_used[flow_.base_of(write.slot)] = true;
      }
      steps.push_back(std::move(group.step));
    }
    std::ranges::reverse(steps);
    return steps;
  }

  const Dataflow& flow_;
  const Costs& costs_;
  TileChoices& choices_;
  Stores& stores_;
  std::vector<std::uint32_t> kernel_of_;
  std::vector<std::uint32_t> last_load_;     // The last kernel to load each value, counted from one.
  std::vector<std::uint32_t> last_inlined_;  // The last kernel to compute each value without storing it.
  std::vector<Slot> sole_reader_;
  Lowering lowering_;
  std::vector<Group> groups_;
};

}  // namespace

std::vector<Step> group_into_steps(const Dataflow& flow, const Costs& costs, TileChoices& choices,
                                   Stores& stores) {
  return Grouping(flow, costs, choices, stores).run();
}

}  // namespace cutwater::detail
