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

/// Whether a loop of `trips` that indexes a local array, and then runs `rest`, is unrolled.
bool is_unrolled(int trips, const std::string& rest = "") {
  auto parsed = parse_program(R"(
    func @f (%x: double, %n: int) {
      %array: ptr<array<double, 8>> = local zeroed []
      %first: ptr<double> = decay [%array]
      for [0: int, )" + std::to_string(trips) +
                              R"(: int] (%i: int) {
        %at: ptr<double> = offset [%first, %i]
        %old: double = load [%at]
        %new: double = mul [%old, %x]
        store [%at, %new]
        )" + rest + R"(
      }
    })");
  const bool changed = unroll_tiny_loops(parsed.program);
  EXPECT_EQ(verify(parsed.program), "");
  return changed;
}

TEST(UnrollTinyLoops, UnrollsOnlyWhatFreesAnArray) {
  EXPECT_TRUE(is_unrolled(4));
  EXPECT_FALSE(is_unrolled(5));
  EXPECT_FALSE(is_unrolled(4, "%other: ptr<double> = offset [%first, %n]"));
  EXPECT_FALSE(is_unrolled(4, "for [0: int, %n] (%j: int) { store [%at, %x] }"));
}

TEST(HoistCommonReads, LeavesAReadThatOneSideChanges) {
  auto parsed = parse_program(R"(
    func @f (%u: ptr<double>, %v: ptr<double>, %c: bool) {
      %a: double, %b: double = if [%c] {
        %u1: double = load [%u]
        %v1: double = load [%v]
        yield [%u1, %v1]
      } {
        store [%v, 1: double]
        %u2: double = load [%u]
        %v2: double = load [%v]
        yield [%u2, %v2]
      }
      yield [%a, %b]
    })");
  ASSERT_TRUE(hoist_common_reads(parsed.program));
  EXPECT_EQ(verify(parsed.program), "");
  EXPECT_EQ(all_of_kind(parsed.program, OpKind::Load).size(), 3U);
}

/// Whether `d * x` and `x * d`, joined by `kind`, are made one term.
bool terms_are_collected(const std::string& kind, const std::string& flags = "") {
  auto parsed = parse_program(R"(
    func @f (%d: double, %x: double) {
      %a: linear double = mul linear )" +
                              flags + R"( [%d, %x]
      %b: linear double = mul linear [%x, %d]
      %r: linear double = )" + kind +
                              R"( linear [%a, %b]
      yield [%r]
    })");
  return collect_terms(parsed.program);
}

TEST(CollectTerms, KeepsWhatDecidesAboutANan) {
  EXPECT_TRUE(terms_are_collected("add"));
  EXPECT_FALSE(terms_are_collected("sub"));
  EXPECT_FALSE(terms_are_collected("add", "strong"));
}

TEST(ShareReciprocals, DividesOnceUnlessItMustBeExact) {
  auto parsed = parse_program(R"(
    func @f (%u: ptr<double>, %a: double, %b: double, %x: double, %n: int) {
      for [0: int, %n] (%i: int) {
        %p: linear double = div linear [%a, %x]
        %q: linear double = div linear [%b, %x]
        accumulate linear [%u, %p]
        accumulate linear [%u, %q]
      }
    })");
  parsed.program.exact = true;
  EXPECT_FALSE(share_reciprocals(parsed.program));
  parsed.program.exact = false;
  ASSERT_TRUE(share_reciprocals(parsed.program));
  EXPECT_EQ(verify(parsed.program), "");
  EXPECT_EQ(all_of_kind(parsed.program, OpKind::Div).size(), 1U);
}

/// How many additions and stores are left of a shadow that is added to from `low` on, then cleared.
std::pair<std::size_t, std::size_t> writes_left(int low) {
  auto parsed = parse_program(R"(
    func @f (%y: ptr<double>, %x: double, %n: int) {
      %d: ptr<double> = local zeroed shadow [%n]
      for [0: int, %n] (%t: int) {
        for [)" + std::to_string(low) +
                              R"(: int, %n] (%i: int) {
          %to: ptr<double> = offset [%d, %i]
          accumulate linear [%to, %x]
        }
        for [0: int, %n] (%j: int) {
          %from: ptr<double> = offset [%d, %j]
          %term: linear double = load linear [%from]
          store linear [%from, 0: double]
          accumulate linear [%y, %term]
        }
      }
    })");
  store_first_terms(parsed.program);
  return {all_of_kind(parsed.program, OpKind::Accumulate).size(),
          llvm::count_if(all_of_kind(parsed.program, OpKind::Store),
                         [](const Op* store) { return store->operand(1)->is_zero(); })};
}

TEST(StoreFirstTerms, DropsTheClearingOnlyIfEveryElementIsStored) {
  EXPECT_EQ(writes_left(0), std::pair(1UL, 0UL));
  EXPECT_EQ(writes_left(1), std::pair(2UL, 1UL));
}

/// Whether a loop that writes `u[i]` is joined to one that then reads `u[i + shift]`.
bool loops_are_joined(int shift) {
  auto parsed = parse_program(R"(
    func @f (%u: ptr<double>, %v: ptr<double>, %n: int) {
      %ahead: ptr<double> = offset [%u, )" +
                              std::to_string(shift) + R"(: int]
      for backward [0: int, %n] (%i: int) {
        %at: ptr<double> = offset [%u, %i]
        store [%at, 1: double]
      }
      for backward [0: int, %n] (%j: int) {
        %from: ptr<double> = offset [%ahead, %j]
        %to: ptr<double> = offset [%v, %j]
        %value: double = load [%from]
        store [%to, %value]
      }
    })");
  const bool changed = join_loops(parsed.program);
  EXPECT_EQ(verify(parsed.program), "");
  return changed;
}

TEST(JoinLoops, KeepsApartLoopsThatAreOutOfStep) {
  EXPECT_TRUE(loops_are_joined(0));
  EXPECT_FALSE(loops_are_joined(1));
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
