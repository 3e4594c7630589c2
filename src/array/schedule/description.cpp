#include "array/schedule/description.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace cutwater::detail {
namespace {

std::string_view wording(Reason reason) {
  switch (reason) {
    case Reason::wanted: return "it is a result";
    case Reason::welcome: return "an array holds it, and it takes no kernel of its own";
    case Reason::reduction: return "it is a reduction, which is computed only once";
    case Reason::own_kernels: return "it has kernels of its own";
    case Reason::task_input: return "a step with kernels of its own reads it";
    case Reason::write: return "it is assigned to";
    case Reason::base: return "a part of it is assigned to";
    case Reason::table: return "it is read by index";
    case Reason::reinterpreted: return "its bytes are read as another type";
    case Reason::many_parts: return "it is joined from many parts";
    case Reason::next_round: return "a later round of a loop reads it";
    case Reason::overwritten: return "what it is computed from will be written over";
    case Reason::repeated: return "its reader would compute each element several times";
    case Reason::shared: return "several kernels read it";
    case Reason::held: return "it may be read again, and that is cheaper than computing it again";
    case Reason::overlap: return "it reads the elements that it is assigned to";
    case Reason::layout: return "its reader takes its elements in an order that cannot be fused";
    case Reason::limit: break;
  }
  return "its reader would be too large for one kernel";
}

std::string_view wording(Cut cut) {
  switch (cut) {
    case Cut::round: return "a new round of a loop starts";
    case Cut::order: return "it must wait for an earlier step to end";
    case Cut::shape: return "it runs over another shape, or reduces other axes";
    case Cut::elements: return "it reads elements that other threads of the earlier kernel write";
    case Cut::passes: return "it needs a reduction's result, which is known only when that kernel ends";
    case Cut::limit: return "one kernel cannot hold both";
    case Cut::layout: return "their arrays lie in memory in ways that are faster apart";
    default: return "it shares nothing with the kernels that it could follow";
  }
}

class Describer {
 public:
  Describer(const Dataflow& flow, const SlotNames& names) : flow_(flow), names_(names), shapes_(flow.size()) {
    for (Slot slot = flow.size(); slot-- > 0;) {
      for (const Edge& edge : flow.inputs(slot)) {
        if (!edge.is_number())
          shapes_[edge.source] = cat(edge.dtype, '[', flow[edge.source].bytes / size_of(edge.dtype), ']');
      }
    }
  }

  std::string paragraph(const Step& step, std::size_t number) {
    std::string text = cat(number, ". ", title(step), '\n');
    if (step.cut != Cut::none) text += cat("   apart because ", wording(step.cut), '\n');
    for (const Read& read : step.reads) text += cat("   reads  ", name(read.slot), '\n');
    for (const Write& write : step.writes) {
      text +=
          cat("   writes ", name(write.slot), write.from != no_slot ? cat(" over ", label(write.from)) : "",
              write.preserves ? ", which is copied first" : "", ": ", wording(write.reason), '\n');
    }
    return text;
  }

 private:
  std::string title(const Step& step) const {
    if (step.work == Step::Work::allocation) return "allocation";
    if (step.work == Step::Work::transfer) return "copy of one element";
    if (step.work == Step::Work::task) return names_.tasks.at(step.writes[0].slot);
    const std::string operations = step.kernel.recipe.operations();
    return cat(step.kernel.recipe.entry(), " over ", step.kernel.shape,
               step.periods > 1 ? cat(", for ", step.periods, " steps of a stencil") : "", ": ",
               operations.empty() ? "copy" : operations);
  }

  /// Values are numbered as they first appear.
  std::string label(Slot slot) {
    if (const auto argument = names_.arguments.find(slot); argument != names_.arguments.end())
      return cat("arg", argument->second);
    return cat('v', numbers_.try_emplace(slot, numbers_.size()).first->second);
  }

  /// Such as "v3 float32[1000]".
  std::string name(Slot slot) {
    const Vertex& vertex = flow_[slot];
    return cat(
        label(slot), ' ',
        vertex.kind == NodeKind::stored ? shapes_[slot] : cat(vertex.dtype, '[', vertex.elements(), ']'));
  }

  const Dataflow& flow_;
  const SlotNames& names_;
  std::vector<std::string> shapes_;  // As each value's first reader sees it.
  std::map<Slot, std::size_t> numbers_;
};

}  // namespace

std::string describe(const Dataflow& flow, const Schedule& schedule, const SlotNames& names,
                     std::string_view device) {
  const std::size_t count = schedule.steps.size();
  std::string text = cat(count, count == 1 ? " step" : " steps", " on ", device, '\n');
  Describer describer(flow, names);
  for (std::size_t number = 0; number < count; ++number)
    text += describer.paragraph(schedule.steps[number], number + 1);
  return text;
}

std::string describe_commands(std::size_t count, std::string_view device) {
  return cat("1 step on ", device, "\n1. ", count, count == 1 ? " small line" : " small lines",
             ", run in turn by one block, which is quicker than kernels for each\n");
}

}  // namespace cutwater::detail
