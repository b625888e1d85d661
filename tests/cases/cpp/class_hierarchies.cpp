// Objects whose class is known only at run time: owned, nested, cloned and tested.
#include <cmath>
#include <memory>
#include <utility>
#include <vector>

#include "harness.h"

struct Node {
  virtual ~Node() = default;
  virtual double value(double t) const = 0;
  virtual Node* clone() const = 0;
};
struct Leaf : Node {
  explicit Leaf(double weight) : weight(weight) {}
  double value(double t) const override { return weight * t; }
  Leaf* clone() const override { return new Leaf(*this); }
  double weight;
};
class Product : public Node {
 public:
  Product(std::unique_ptr<Node> a, std::unique_ptr<Node> b) : a_(std::move(a)), b_(std::move(b)) {}
  double value(double t) const override { return a_->value(t) * std::sin(b_->value(t)); }
  Node* clone() const override {
    return new Product(std::unique_ptr<Node>(a_->clone()), std::unique_ptr<Node>(b_->clone()));
  }

 private:
  std::unique_ptr<Node> a_, b_;
};

double tree(const double* x, int) {
  std::unique_ptr<Node> root = std::make_unique<Leaf>(x[0]);
  for (int i = 1; i < 3; ++i)
    root = std::make_unique<Product>(std::move(root), std::make_unique<Leaf>(x[i]));
  const std::unique_ptr<Node> copy(root->clone());
  return root->value(x[3]) + copy->value(x[4]);
}

// The public function calls a private virtual one.
class Layer {
 public:
  virtual ~Layer() = default;
  void run(std::vector<double>& v) {
    for (double& e : v) e = apply(e);
  }

 private:
  virtual double apply(double e) { return e; }
};
struct Counted {
  virtual ~Counted() = default;
  virtual int count() const { return 1; }
};
class Gain : public Counted, public Layer {
 public:
  explicit Gain(double gain) : gains_(2, gain) {}
  int count() const override { return 2; }

 private:
  double apply(double e) override { return gains_[1] *= std::cos(e); }
  std::vector<double> gains_;
};
class Squash final : public Layer {
  double apply(double e) override { return std::tanh(e); }
};

double layers(const double* x, int n) {
  std::vector<std::unique_ptr<Layer>> stack;
  stack.push_back(std::make_unique<Gain>(x[0]));
  stack.emplace_back(new Squash);
  stack.push_back(std::make_unique<Layer>());
  stack.push_back(std::make_unique<Gain>(x[1]));
  stack.erase(stack.begin() + 2);
  std::vector<double> v(x, x + n);
  for (const auto& layer : stack) {
    layer->run(v);
    if (const auto* gain = dynamic_cast<const Gain*>(layer.get())) v[0] *= gain->count();
  }
  stack.pop_back();
  return v[0] * v[3];
}

struct Spring {
  explicit Spring(double k) : k(k), at_rest(force(0.5)) {}
  virtual ~Spring() = default;
  virtual double force(double r) const { return k * r; }
  double k, at_rest;
};
struct Stiffening : Spring {
  using Spring::Spring;
  double force(double r) const override { return Spring::force(r) * (1 + r * r); }
};

double while_it_is_built(const double* x, int) {
  const Stiffening spring(x[0]);
  const Spring& base = spring;
  return base.force(x[1]) * base.at_rest;
}

double f(const double* x, int n) { return tree(x, n) + layers(x, n) + while_it_is_built(x, n); }

const Points points = {{.x = {0.7, -0.4, 1.3, 0.9, 0.5, -0.8}}};
