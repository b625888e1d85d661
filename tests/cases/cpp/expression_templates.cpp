// Expression templates on CRTP, whose nodes keep private references.
#include <cmath>
#include <optional>
#include <tuple>
#include <vector>

#include "harness.h"

template <class Self>
struct Expression {
  const Self& self() const { return static_cast<const Self&>(*this); }
  double operator[](int i) const { return self().at(i); }
};
class Field : public Expression<Field> {
 public:
  Field(const double* first, int n) : values_(first, first + n) {}
  template <class E>
  Field& operator=(const Expression<E>& e) {
    for (int i = 0; i < static_cast<int>(values_.size()); ++i) values_[i] = e[i];
    return *this;
  }
  double at(int i) const { return values_[i]; }

 private:
  std::vector<double> values_;
};
template <class A, class B>
class Times : public Expression<Times<A, B>> {
 public:
  Times(const A& a, const B& b) : a_(a), b_(b) {}
  double at(int i) const { return a_[i] * b_[i]; }

 private:
  const A& a_;
  const B& b_;
};
template <class A, class B>
Times<A, B> operator*(const Expression<A>& a, const Expression<B>& b) {
  return {a.self(), b.self()};
}

[[gnu::noinline]] double ends(const Times<Field, Field>& product) {
  return product[0] + product[2];
}

double fields(const double* x, int) {
  Field a(x, 3);
  const Field b(x + 3, 3);
  a = a * b * a;
  return ends(a * b);
}

struct Hit {
  double distance, angle;
};
std::optional<Hit> hit(double e) {
  return e > 0 ? std::optional(Hit{std::sqrt(e), 2 * e}) : std::nullopt;
}

double optionals(const double* x, int n) {
  std::vector<std::optional<Hit>> hits;
  hits.reserve(n);
  for (int i = 0; i < n; ++i) hits.push_back(hit(x[i]));
  std::optional<Hit> nearest;
  for (const auto& each : hits)
    if (each && (!nearest.has_value() || each->distance < nearest->distance)) nearest = each;
  const auto [distance, angle] = nearest.value_or(Hit{});
  return std::apply([](double a, double b) { return a * b; }, std::tuple(distance, angle));
}

double f(const double* x, int n) { return fields(x, n) + optionals(x, n); }

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};
