// Schedules are made here from dataflows written by hand, with no device.

#include "array/schedule/schedule.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>

#include "array/schedule/overlap.hpp"
#include "cutwater/elementwise.hpp"

namespace cutwater::detail {
namespace {

class Scheduling : public ::testing::Test {
 protected:
  static constexpr std::int64_t rows = 4000;
  static constexpr std::int64_t columns = 1000;
  const Shape matrix{rows, columns};

  Slot stored(const Shape& shape) { return add(NodeKind::stored, 0, shape, element_count(shape), {}); }

  /// The sources are matrices, or rows that are broadcast.
  Slot apply(Op op, const Shape& shape, std::initializer_list<Slot> sources) {
    return add(NodeKind::apply, static_cast<std::uint8_t>(op), shape, element_count(shape), sources);
  }

  Slot sum_down(Slot source) {
    const Slot slot =
        add(NodeKind::reduce, static_cast<std::uint8_t>(Reducer::sum), matrix, columns, {source});
    flow[slot].detail = 1;
    return slot;
  }

  Slot wanted(Slot slot) {
    flow[slot].facts.wanted = flow[slot].facts.held = true;
    return slot;
  }

  std::vector<Step> steps() {
    TileChoices choices;
    return make_schedule(flow, Costs::of_gpu({132}, std::size_t{80} << 30), choices).steps;
  }

  static std::vector<Slot> written_by(const Step& step) {
    std::vector<Slot> slots(step.writes.size());
    std::ranges::transform(step.writes, slots.begin(), &Write::slot);
    return slots;
  }

  Dataflow flow;

 private:
  Slot add(NodeKind kind, std::uint8_t op, const Shape& shape, std::int64_t elements,
           std::initializer_list<Slot> sources) {
    Vertex& vertex = flow.vertices.emplace_back();
    static_cast<Formula&>(vertex) = {.kind = kind,
                                     .op = op,
                                     .dtype = DType::float32,
                                     .bytes = static_cast<std::size_t>(4 * elements),
                                     .shape = shape};
    vertex.first_edge = flow.edges.size();
    vertex.edge_count = sources.size();
    for (const Slot source : sources) {
      Edge& edge = flow.edges.emplace_back();
      edge.source = source;
      edge.dtype = edge.read_as = DType::float32;
      edge.dense = flow[source].elements() == element_count(shape);
      edge.strides = edge.dense ? dense_strides(shape) : Strides{0, 1};
    }
    return flow.size() - 1;
  }
};

TEST_F(Scheduling, SiblingsShareAKernelAndWhatNobodyWantsIsLeftOut) {
  const Slot x = stored(matrix);
  const Slot doubled = wanted(apply(Op::add, matrix, {x, x}));
  apply(Op::sin, matrix, {x});
  const Slot squared = wanted(apply(Op::multiply, matrix, {x, x}));
  const std::vector<Step> all = steps();
  ASSERT_EQ(all.size(), 1U);
  EXPECT_EQ(written_by(all[0]), (std::vector{doubled, squared}));
  EXPECT_EQ(all[0].kernel.recipe.operations(), "add, multiply");
}

TEST_F(Scheduling, ReductionThatIsWrittenTwiceIsComputedOnce) {
  const Slot x = stored(matrix);
  const Slot first = sum_down(x);
  const Slot second = sum_down(x);
  wanted(apply(Op::add, {columns}, {first, second}));
  const std::vector<Step> all = steps();
  ASSERT_EQ(all.size(), 1U);
  EXPECT_EQ(
      std::ranges::count(all[0].kernel.recipe.instructions, Instruction::Code::reduce, &Instruction::code),
      1);
}

TEST_F(Scheduling, BroadcastRowIsStoredOnlyIfItIsCostly) {
  const Slot x = stored(matrix);
  const Slot row = apply(Op::negative, {columns}, {stored({columns})});
  wanted(apply(Op::multiply, matrix, {x, row}));
  const Dataflow cheap = flow;
  EXPECT_EQ(steps().size(), 1U);

  flow = cheap;
  flow.vertices.back().facts = {};
  const Slot costly = apply(Op::tanh, {columns}, {apply(Op::erf, {columns}, {row})});
  wanted(apply(Op::multiply, matrix, {x, costly}));
  const std::vector<Step> all = steps();
  ASSERT_EQ(all.size(), 2U);
  EXPECT_EQ(written_by(all[0]), std::vector{costly});
  EXPECT_EQ(all[0].writes[0].reason, Reason::repeated);
}

TEST_F(Scheduling, RowsBesideAMatrixDoNotMakeAValueWorthStoring) {
  const Slot scaled = apply(Op::multiply, matrix, {stored(matrix), stored({columns})});
  const Slot active = apply(Op::tanh, matrix, {apply(Op::add, matrix, {scaled, stored({columns})})});
  const Slot total = sum_down(active);
  wanted(apply(Op::subtract, matrix, {active, total}));
  const std::vector<Step> all = steps();
  ASSERT_EQ(all.size(), 2U);
  EXPECT_EQ(written_by(all[0]), std::vector{total});
}

TEST_F(Scheduling, ValueJustAboveAStoredOneIsComputedAgain) {
  const Slot pair = apply(Op::add, matrix, {stored(matrix), stored(matrix)});
  const Slot three = apply(Op::add, matrix, {pair, stored(matrix)});
  const Slot first = sum_down(three);
  const Slot centred = apply(Op::subtract, matrix, {three, first});
  const Slot active = apply(Op::tanh, matrix, {apply(Op::exp, matrix, {centred})});
  const Slot second = sum_down(active);
  wanted(apply(Op::subtract, matrix, {active, second}));
  const std::vector<Step> all = steps();
  ASSERT_EQ(all.size(), 3U);
  EXPECT_EQ(written_by(all[0]), (std::vector{three, first}));
  EXPECT_EQ(written_by(all[1]), std::vector{second});
}

TEST_F(Scheduling, InputThatDiesGivesItsMemoryToTheLastKernelThatReadsIt) {
  const Slot x = stored(matrix);
  flow[x].facts.orphan = flow[x].facts.reusable = true;
  wanted(apply(Op::subtract, matrix, {x, sum_down(x)}));
  const std::vector<Step> all = steps();
  ASSERT_EQ(all.size(), 2U);
  EXPECT_EQ(all[0].writes[0].buffer, Write::Buffer::fresh);
  EXPECT_EQ(all[1].writes[0].buffer, Write::Buffer::donated);
  EXPECT_EQ(all[1].writes[0].from, x);
}

TEST_F(Scheduling, InputThatAnArrayShowsKeepsItsMemory) {
  const Slot x = stored(matrix);
  flow[x].facts.held = flow[x].facts.reusable = true;
  wanted(apply(Op::negative, matrix, {x}));
  EXPECT_EQ(steps().at(0).writes.at(0).buffer, Write::Buffer::fresh);
}

TEST_F(Scheduling, KernelsDoNotSpanRounds) {
  const Slot first = apply(Op::negative, matrix, {stored(matrix)});
  flow[wanted(apply(Op::abs, matrix, {first}))].round = 1;
  const std::vector<Step> all = steps();
  ASSERT_EQ(all.size(), 2U);
  EXPECT_EQ(all[1].cut, Cut::round);
}

struct RandomView {
  explicit RandomView(std::mt19937& random) : size(1 << random() % 3), offset(size * (64 + random() % 16)) {
    for (auto axes = random() % 3; axes-- > 0;) {
      shape.push_back(static_cast<std::int64_t>(1 + random() % 4));
      strides.push_back(static_cast<std::int64_t>(random() % 17) - 8);
    }
  }

  std::set<std::int64_t> bytes() const {
    std::set<std::int64_t> all;
    for (std::int64_t number = 0; number < element_count(shape); ++number) {
      std::int64_t start = offset;
      std::int64_t rest = number;
      for (std::size_t axis = 0; axis < shape.size(); rest /= shape[axis++])
        start += rest % shape[axis] * strides[axis] * size;
      for (std::int64_t byte = 0; byte < size; ++byte) all.insert(start + byte);
    }
    return all;
  }

  ElementSet elements() const { return {offset, size, shape, strides}; }

  std::int64_t size;
  std::int64_t offset;
  Shape shape;
  Strides strides;
};

TEST(Overlap, ViewsThatAreCalledDisjointShareNoByte) {
  std::mt19937 random(0);
  int disjoint = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    const RandomView a(random);
    const RandomView b(random);
    if (!are_disjoint(a.elements(), b.elements())) continue;
    ++disjoint;
    const std::set<std::int64_t> theirs = b.bytes();
    ASSERT_TRUE(std::ranges::none_of(a.bytes(), [&](std::int64_t byte) { return theirs.contains(byte); }));
  }
  EXPECT_GT(disjoint, 1000);
}

TEST(Overlap, TwoColumnsAreDisjoint) {
  const Shape column{100};
  const Strides down{7};
  EXPECT_TRUE(are_disjoint({0, 4, column, down}, {24, 4, column, down}));
  EXPECT_FALSE(are_disjoint({0, 4, column, down}, {28, 4, column, down}));
}

}  // namespace
}  // namespace cutwater::detail
