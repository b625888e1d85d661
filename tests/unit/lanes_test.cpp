// Lanes arithmetic, at widths that leave each kind of remainder after whole vector registers.
#include <adjoin/lanes.h>
#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <type_traits>

namespace adjoin {
namespace {

/// Multiples of a quarter, so that sums are exact in any order.
template <class L>
L ramp(int first) {
  L result;
  for (int lane = 0; lane < L::size(); ++lane) result[lane] = 0.25f * float(first + lane);
  return result;
}

template <class L>
class LanesOf : public testing::Test {};
using Widths = testing::Types<Lanes<double, 1>, Lanes<double, 7>, Lanes<float, 15>,
                              Lanes<double, 135>, Lanes<long double, 3>>;
TYPED_TEST_SUITE(LanesOf, Widths);

TYPED_TEST(LanesOf, ComputesEachLaneAlone) {
  const TypeParam a = ramp<TypeParam>(-2), b = ramp<TypeParam>(3);
  const TypeParam mixed = -a * b + (2 - a) / 4 + 0.5f * b, quotient = a / b;
  for (int lane = 0; lane < a.size(); ++lane) {
    EXPECT_EQ(mixed[lane], -a[lane] * b[lane] + (2 - a[lane]) / 4 + 0.5f * b[lane]);
    EXPECT_EQ(quotient[lane], a[lane] / b[lane]);
  }
}

TYPED_TEST(LanesOf, SumsAndBroadcasts) {
  constexpr int width = TypeParam::size();
  static_assert(sizeof(TypeParam) == sizeof(TypeParam::lanes));
  static_assert(alignof(TypeParam) == alignof(decltype(TypeParam::lanes)));
  EXPECT_EQ(sum_lanes(ramp<TypeParam>(1)), 0.125 * width * (width + 1));
  for (const auto lane : broadcast<width>(-TypeParam{}[0])) EXPECT_TRUE(std::signbit(lane));
}

TYPED_TEST(LanesOf, MayBeScaledByItsOwnLane) {
  TypeParam a = ramp<TypeParam>(8);
  a *= a[0];
  for (int lane = 0; lane < a.size(); ++lane) EXPECT_EQ(a[lane], 0.5 * (8 + lane));
}

TYPED_TEST(LanesOf, KeepsStrongZeros) {
  using T = std::remove_extent_t<decltype(TypeParam::lanes)>;
  constexpr T infinity = std::numeric_limits<T>::infinity();
  const TypeParam a = ramp<TypeParam>(0);
  EXPECT_EQ(strong_multiply(a, a * infinity)[0], 0);
  const TypeParam product = strong_multiply(infinity, a), quotient = strong_divide(a, T(0));
  for (int lane = 0; lane < a.size(); ++lane) {
    EXPECT_EQ(product[lane], lane == 0 ? 0 : infinity);
    EXPECT_EQ(quotient[lane], lane == 0 ? 0 : infinity);
  }
}

TEST(NestedLanes, ShareTheShallowerOperandBetweenOuterLanes) {
  using Inner = Lanes<double, 3>;
  const Lanes<Inner, 2> nested{{{{1, 2, 3}}, {{4, 5, 6}}}};
  const Lanes<Inner, 2> result = nested * Inner{{1, 10, 100}} + 0.5;
  EXPECT_EQ(result[0][2], 300.5);
  EXPECT_EQ(result[1][1], 50.5);
  EXPECT_EQ(strong_multiply(nested, nested)[1][2], 36);
  EXPECT_EQ(sum_lanes(nested)[2], 9);
  EXPECT_EQ(sum_lanes<1>(nested)[1], 15);
  EXPECT_EQ((broadcast<5, 1>(nested[1])[2][4]), 6);
}

TEST(MixedLanes, ComputeInTheWiderType) {
  const Lanes<float, 4> tiny = broadcast<4>(1e-30f);
  EXPECT_FLOAT_EQ((tiny * 1e50)[3], 1e20f);
}

}  // namespace
}  // namespace adjoin
