#include <adjoin/adjoin.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace adjoin {
namespace {

TEST(Tape, PopsMixedValuesAcrossBlocks) {
  Tape tape;
  for (int round = 0; round < 2; ++round) {  // The second reuses the blocks that the first left.
    for (int i = 0; i < 20000; ++i) {
      tape.push(i % 3 == 0);
      tape.push(0.5 * i);
    }
    for (int i = 20000; i-- > 0;) {
      ASSERT_EQ(tape.pop<double>(), 0.5 * i);
      ASSERT_EQ(tape.pop<bool>(), i % 3 == 0);
    }
  }
}

TEST(Tape, GoesBackAndForthOverEachBoundary) {
  Tape tape;
  for (int i = 0; i < 10000; ++i) {
    tape.push(i);
    tape.push(-1.0);
    ASSERT_EQ(tape.pop<double>(), -1.0);
  }
  for (int i = 10000; i-- > 0;) ASSERT_EQ(tape.pop<int>(), i);
}

TEST(Tape, ArraysAreAlignedAndStayPut) {
  Tape tape;
  std::vector<double*> arrays;
  for (int i = 1; i < 200; ++i) {
    tape.allocate<char>(3);
    arrays.push_back(tape.allocate<double>(i, 7));
    ASSERT_EQ(reinterpret_cast<std::uintptr_t>(arrays.back()) % 16, 0U);
    std::fill_n(arrays.back(), i * 7, i);
  }
  for (int i = 1; i < 200; ++i)
    ASSERT_EQ(std::count(arrays[i - 1], arrays[i - 1] + i * 7, i), i * 7);
}

TEST(Undo, RestoresTheAddressesOfDoubles) {
  Tape tape;
  std::vector<double> v = {1, 2};
  std::vector<std::pair<double*, std::size_t>> before;
  for (const std::size_t size : {3, 40, 2, 500, 5}) {
    before.emplace_back(v.data(), v.size());
    resize(v, size, tape);
    EXPECT_EQ(v.size(), size);
  }
  before.emplace_back(v.data(), v.size());
  reserve(v, 5000, tape);
  v[1] = 7;
  for (; !before.empty(); before.pop_back()) {
    undo(v, tape);
    EXPECT_EQ(std::pair(v.data(), v.size()), before.back());
  }
  EXPECT_EQ(v, (std::vector<double>{1, 7}));
}

TEST(Undo, RestoresTheAddressesOfNestedVectors) {
  Tape tape;
  std::vector<std::vector<double>> v = {{1, 2}, {3}};
  const auto* outer = v.data();
  const double* inner = v[1].data();
  resize(v, 30, tape);
  EXPECT_TRUE(v[29].empty());
  resize(v[1], 100, tape);
  resize(v, 0, tape);
  undo(v, tape);
  undo(v[1], tape);
  undo(v, tape);
  EXPECT_EQ(v.data(), outer);
  EXPECT_EQ(v[1].data(), inner);
  EXPECT_EQ(v, (std::vector<std::vector<double>>{{1, 2}, {3}}));
}

TEST(Cache, CountsANegativeLengthAsZero) {
  EXPECT_EQ(detail::array_bytes(8, 3, std::size_t{5}), 120U);
  EXPECT_EQ(detail::array_bytes(8, -3, -5), 0U);
  EXPECT_NO_THROW(Cache<double>(-1));
  EXPECT_NO_THROW(Cache<double>(SIZE_MAX, SIZE_MAX, 0));
}

TEST(Cache, RefusesAnOverflowingLength) {
  EXPECT_THROW(Cache<double>(SIZE_MAX / 4), std::bad_array_new_length);
  EXPECT_THROW(Cache<double>(1LL << 32, 1LL << 32), std::bad_array_new_length);
}

TEST(Cache, ReusesMemoryUntilItIsReleased) {
  release_memory();
  const double* first = Cache<double>(1000).data();
  EXPECT_EQ(Cache<double>(10).data(), first);
  release_memory();
  detail::Block* fresh = detail::pool().take(8);
  EXPECT_EQ(fresh->capacity, 8U);
  detail::pool().give_back(fresh);
}

TEST(Cache, SurvivesAReleaseWhileInUse) {
  const Cache<int> cache(4);
  cache[3] = 5;
  release_memory();
  EXPECT_NE(Cache<int>(4).data(), cache.data());
  EXPECT_EQ(cache[3], 5);
}

TEST(CheckSeparate, AllowsWhatCannotInterfere) {
  const double a[4] = {};
  const double* none = nullptr;
  EXPECT_NO_THROW(check_separate("f", writes("x", a, 2), writes("y", a + 2, 2)));
  EXPECT_NO_THROW(check_separate("f", reads("x", a, 4), reads("y", a, 4)));
  EXPECT_NO_THROW(check_separate("f", writes<1>("x", a, 4), reads<1>("y", a, 4)));
  EXPECT_NO_THROW(check_separate("f", writes("x", a, 4), reads("y", a + 1, -1)));
  EXPECT_NO_THROW(check_separate("f", writes("x", none), writes("y", none)));
}

TEST(CheckSeparate, NamesThePairThatOverlaps) {
  const double a[4] = {};
  EXPECT_THROW(check_separate("f", writes<1>("x", a), reads<2>("y", a)), Error);
  try {
    check_separate("f", reads("x", a), reads("y", a + 1, 3), writes("z", a + 3));
    FAIL();
  } catch (const Error& error) {
    EXPECT_TRUE(std::string(error.what()).starts_with("f: 'y' and 'z' overlap")) << error.what();
  }
}

}  // namespace
}  // namespace adjoin
