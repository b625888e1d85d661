// Listed parameters that are maps, smart pointers, optionals, tuples and polymorphic objects.
#include <adjoin/adjoin.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <valarray>
#include <vector>

#include "check.h"

using adjoin::Lanes;
using Rates = std::map<std::string, double>;

double growth(const Rates& rates) {
  return rates.at("birth") * rates.at("birth") / rates.at("death");
}
ADJOIN_GRADIENT(growth, rates)
double growth_grad(const Rates& rates, Rates& d_rates);
ADJOIN_FORWARD(growth, rates, return, width = 2)
double growth_batch(const Rates& rates, const Lanes<Rates, 2>& t_rates, Lanes<double, 2>& t);

void maps() {
  const Rates rates = {{"birth", 3}, {"death", 2}};
  Rates d_rates = adjoin::zero_like(rates);
  growth_grad(rates, d_rates);
  CHECK_NEAR(d_rates["birth"], 3);
  CHECK_NEAR(d_rates["death"], -2.25);
  Lanes<double, 2> t;
  growth_batch(rates, {{rates, d_rates}}, t);
  CHECK_NEAR(t[0], 4.5);
  CHECK_NEAR(t[1], 9 + 2.25 * 2.25);
  Rates lacking = {{"birth", 0}};
  CHECK(check::throws<adjoin::Error>([&] { growth_grad(rates, lacking); }));
}

struct Settings {
  std::optional<double> gain;
  std::tuple<double, int, double> line;
  std::shared_ptr<std::vector<double>> weights;
  std::valarray<double> offsets;
  std::string name;
};
double response(const Settings& s) {
  const auto [slope, count, start] = s.line;
  return s.gain.value_or(1) * (slope * count + start) * (*s.weights)[1] + s.offsets.sum();
}
ADJOIN_GRADIENT(response, s)
double response_grad(const Settings& s, Settings& ds);
ADJOIN_REVERSE(response, s, return, width = 2)
double response_batch(const Settings& s, Lanes<Settings, 2>& ds, const Lanes<double, 2>& seed);

void members() {
  const Settings s{2.0, {0.5, 4, 1.0}, std::make_shared<std::vector<double>>(2, 7.0), {1, 2}, "a"};
  Settings ds = adjoin::zero_like(s);
  response_grad(s, ds);
  CHECK_NEAR(ds.gain.value_or(0), 21);
  CHECK_NEAR(std::get<0>(ds.line), 56);
  CHECK_NEAR((*ds.weights)[1], 6);
  CHECK_NEAR(ds.offsets[1], 1);
  Lanes<Settings, 2> lanes = {{adjoin::zero_like(s), adjoin::zero_like(s)}};
  response_batch(s, lanes, {{1, 3}});
  CHECK_NEAR((*lanes[0].weights)[1], 6);
  CHECK_NEAR(lanes[1].gain.value_or(0), 63);
}

struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
};
struct Square : Shape {
  explicit Square(double side) : side(side) {}
  double area() const override { return side * side; }
  double side;
};
struct Strip : Shape {
  Strip(double width, double length) : width(width), length(length) {}
  double area() const override { return width * length; }
  double width, length;
};
using Shapes = std::vector<std::unique_ptr<Shape>>;

double cover(const Shapes& shapes, const Shape& extra) {
  double total = extra.area();
  for (const auto& shape : shapes) total *= shape->area();
  return total;
}
ADJOIN_GRADIENT(cover, shapes, extra)
double cover_grad(const Shapes& shapes, Shapes& d_shapes, const Shape& extra, Shape& d_extra);

void hierarchies() {
  Shapes shapes, d_shapes;
  shapes.push_back(std::make_unique<Square>(3));
  shapes.push_back(std::make_unique<Strip>(2, 5));
  d_shapes.push_back(std::make_unique<Square>(0));
  d_shapes.push_back(nullptr);
  Strip d_extra(0, 0);
  CHECK_NEAR(cover_grad(shapes, d_shapes, Strip(1, 2), d_extra), 180);
  CHECK_NEAR(static_cast<Square&>(*d_shapes[0]).side, 120);
  CHECK_NEAR(d_extra.width, 180);
  Square other(0);
  CHECK(check::throws<adjoin::Error>([&] { cover_grad(shapes, d_shapes, Strip(1, 2), other); }));
}

int main() {
  maps();
  members();
  hierarchies();
  return check::status();
}
