// Each test gives one pass a small program in the IR's text form.
#include "transpiler/optimize/passes.h"

#include <gtest/gtest.h>

#include "transpiler/derive/independent_loops.h"
#include "transpiler/derive/min_cut.h"
#include "transpiler/ir/parse.h"
#include "transpiler/ir/verify.h"

namespace adjoin {
namespace {

std::vector<Op*> all_of_kind(const Program& program, OpKind kind) {
  std::vector<Op*> found;
  walk(program, [&](Op& op) {
    if (op.is(kind)) found.push_back(&op);
  });
  return found;
}

TEST(PromoteLocals, CarriesAVariableThroughItsLoop) {
  auto parsed = parse_program(R"(
    func @f (%x: double, %n: int) {
      %p: ptr<double> = local []
      store [%p, %x]
      for [0: int, %n] (%i: int) {
        %old: double = load [%p]
        %new: double = mul [%old, %x]
        store [%p, %new]
      }
      %r: double = load [%p]
      yield [%r]
    })");
  ASSERT_TRUE(promote_locals(parsed.program));
  EXPECT_EQ(verify(parsed.program), "");
  EXPECT_TRUE(all_of_kind(parsed.program, OpKind::Local).empty());
  const Op* loop = all_of_kind(parsed.program, OpKind::For).at(0);
  ASSERT_EQ(loop->results.size(), 1U);
  EXPECT_EQ(loop->initial(0), parsed.program.root().body.argument(0));
  EXPECT_EQ(parsed.program.root().results()[0], loop->result());
}

TEST(CountLoops, KeepsTheDirectionOfALoopThatCountsDown) {
  auto parsed = parse_program(R"(
    func @f (%u: ptr<int>) {
      %last: int = while [9: int] (%c: int) {
        %go: bool = ge [%c, 2: int]
        yield [%go]
      } (%i: int) {
        store [%u, %i]
        %next: int = sub [%i, 1: int]
        yield [%next]
      }
      yield [%last]
    })");
  ASSERT_TRUE(count_loops(parsed.program));
  EXPECT_EQ(verify(parsed.program), "");
  const Op* loop = all_of_kind(parsed.program, OpKind::For).at(0);
  EXPECT_TRUE(loop->reversed);
  EXPECT_TRUE(loop->operand(0)->is_constant(2));
  EXPECT_TRUE(loop->operand(1)->is_constant(10));
  EXPECT_TRUE(parsed.program.root().results()[0]->is_constant(1));
}

TEST(ForwardMemory, ReloadsOnlyWhatAStoreMayHaveChanged) {
  auto parsed = parse_program(R"(
    func @f (%u: ptr<double>, %i: int, %j: int) {
      %at_i: ptr<double> = offset [%u, %i]
      %after_i: ptr<double> = offset [%at_i, 1: int]
      %at_j: ptr<double> = offset [%u, %j]
      %a: double = load [%at_i]
      store [%after_i, 0: double]
      %b: double = load [%at_i]
      store [%at_j, 0: double]
      %c: double = load [%at_i]
      yield [%a, %b, %c]
    })");
  ASSERT_TRUE(forward_memory(parsed.program));
  const auto results = parsed.program.root().results();
  EXPECT_EQ(results[0], results[1]);
  EXPECT_NE(results[0], results[2]);
}

TEST(HoistRows, ReadsARowOnlyIfItsLoopRuns) {
  auto parsed = parse_program(R"(
    func @f (%rows: ptr<ptr<double>>, %n: int) {
      for [0: int, %n] (%j: int) {
        %row: ptr<double> = load [%rows]
        %at: ptr<double> = offset [%row, %j]
        store [%at, 0: double]
      }
    })");
  ASSERT_TRUE(hoist_rows(parsed.program));
  EXPECT_EQ(verify(parsed.program), "");
  EXPECT_TRUE(all_of_kind(parsed.program, OpKind::Load).at(0)->parent_op()->is(OpKind::If));
  EXPECT_FALSE(hoist_rows(parsed.program));
}

TEST(HoistRows, LeavesAPointerThatTheLoopMoves) {
  auto parsed = parse_program(R"(
    func @f (%cursor: ptr<ptr<double>>, %n: int) {
      for [0: int, %n] (%j: int) {
        %at: ptr<double> = load [%cursor]
        %next: ptr<double> = offset [%at, 1: int]
        store [%cursor, %next]
      }
    })");
  EXPECT_FALSE(hoist_rows(parsed.program));
}

TEST(HoistTemporaries, ClearsASharedArrayInEachIteration) {
  auto parsed = parse_program(R"(
    func @f (%y: ptr<double>, %n: int) {
      for [0: int, %n] (%i: int) {
        %fixed: ptr<double> = local zeroed [%n]
        %growing: ptr<double> = local zeroed [%i]
        accumulate [%fixed, 1: double]
        %sum: double = load [%fixed]
        store [%y, %sum]
      }
    })");
  ASSERT_TRUE(hoist_temporaries(parsed.program));
  EXPECT_EQ(verify(parsed.program), "");
  const std::vector<Op*> arrays = all_of_kind(parsed.program, OpKind::Local);
  EXPECT_TRUE(arrays.at(0)->parent_op()->is(OpKind::If));
  EXPECT_TRUE(arrays.at(1)->parent_op()->is(OpKind::For));
  EXPECT_EQ(all_of_kind(parsed.program, OpKind::For).size(), 2U);
}

/// Whether a copy of `u` leaves a loop over rows, each of which then runs `rest`.
bool copy_leaves_rows(const std::string& rest) {
  auto parsed = parse_program(R"(
    func @f (%u: ptr<double>, %rows: int, %n: int) {
      %saved: ptr<double> = local [%n]
      for [0: int, %rows] (%i: int) {
        for [0: int, %n] (%j: int) {
          %from: ptr<double> = offset [%u, %j]
          %value: double = load [%from]
          %to: ptr<double> = offset [%saved, %j]
          store [%to, %value]
        }
        )" + rest + R"(
      }
    })");
  const bool changed = hoist_repeated_stores(parsed.program);
  EXPECT_EQ(verify(parsed.program), "");
  EXPECT_EQ(all_of_kind(parsed.program, OpKind::If).size(), changed ? 1U : 0U);
  return changed;
}

TEST(HoistRepeatedStores, MovesACopyOnlyIfNothingDisturbsIt) {
  EXPECT_TRUE(copy_leaves_rows(""));
  EXPECT_FALSE(copy_leaves_rows("store [%u, 1: double]"));
  EXPECT_FALSE(copy_leaves_rows("accumulate [%saved, 1: double]"));
}

TEST(SumInRegisters, ReordersAPrimalSumUnlessItMustBeExact) {
  auto parsed = parse_program(R"(
    func @f (%y: ptr<double>, %x: double, %n: int) {
      for [0: int, %n] (%i: int) {
        accumulate [%y, %x]
      }
    })");
  parsed.program.exact = true;
  EXPECT_FALSE(sum_in_registers(parsed.program));
  parsed.program.exact = false;
  ASSERT_TRUE(sum_in_registers(parsed.program));
  EXPECT_EQ(verify(parsed.program), "");
  EXPECT_EQ(all_of_kind(parsed.program, OpKind::For).at(0)->results.size(), 1U);
}

/// Whether `u[i] = u[i + shift]` is found to have independent iterations.
bool copy_is_independent(int shift) {
  auto parsed = parse_program(R"(
    func @f (%u: ptr<double>, %n: int) {
      for [0: int, %n] (%i: int) {
        %to: ptr<double> = offset [%u, %i]
        %from: ptr<double> = offset [%to, )" +
                              std::to_string(shift) + R"(: int]
        %d: linear double = load linear [%from]
        store linear [%to, %d]
      }
    })");
  return mark_independent_loops(parsed.program);
}

TEST(IndependentLoops, SeesThatAShiftLinksIterations) {
  EXPECT_TRUE(copy_is_independent(0));
  EXPECT_FALSE(copy_is_independent(1));
  EXPECT_FALSE(copy_is_independent(-1));
}

TEST(MinCut, StoresOneValueThatThreeFollowFrom) {
  MinCut graph;
  const std::size_t first = graph.add_node(8);
  const std::size_t second = graph.add_node(8);
  const std::size_t sum = graph.add_node(8);
  for (const std::size_t source : {first, second}) {
    graph.add_source(source);
    graph.add_edge(source, sum);
  }
  for (int i = 0; i < 3; ++i) {
    const std::size_t needed = graph.add_node(8);
    graph.add_edge(sum, needed);
    graph.add_sink(needed);
  }
  EXPECT_EQ(graph.solve(), (std::vector<bool>{false, false, true, false, false, false}));
}

}  // namespace
}  // namespace adjoin
