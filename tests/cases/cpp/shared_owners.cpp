// Several std::shared_ptrs lead to one active object.
#include <cmath>
#include <memory>
#include <vector>

#include "harness.h"

struct Material {
  explicit Material(double k) : table(3, k) {}
  virtual ~Material() = default;
  virtual double stress(double e) const { return table[1] * e; }
  std::vector<double> table;
};
struct Rubber : Material {
  using Material::Material;
  double stress(double e) const override { return table[2] * std::sinh(e); }
};
struct Bar {
  std::shared_ptr<const Material> material;
  double strain;
};

double materials(const double* x, int n) {
  auto steel = std::make_shared<Material>(x[0]);
  std::shared_ptr<Material> rubber = std::make_shared<Rubber>(x[1]);
  std::vector<Bar> bars;
  for (int i = 2; i < n; ++i) bars.push_back({i % 2 == 0 ? steel : rubber, x[i]});
  steel->table[1] *= x[2];
  rubber.reset();
  auto total = static_cast<double>(steel.use_count());
  for (const Bar& bar : bars) total += bar.material->stress(bar.strain);
  return total;
}

struct Link {
  double value;
  std::shared_ptr<Link> next;
};

double chain(const double* x, int n) {
  std::shared_ptr<Link> head;
  for (int i = 0; i < n; ++i) head = std::make_shared<Link>(Link{x[i], head});
  double total = 1;
  for (auto link = head; link != nullptr; link = link->next) total = total * link->value + 1;
  return total;
}

double f(const double* x, int n) { return materials(x, n) + chain(x, n); }

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};
