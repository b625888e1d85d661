// Pointers into the lanes of struct parameters pass through loops, branches, calls and caches.
#include <adjoin/adjoin.h>

#include <cmath>
#include <utility>
#include <vector>

#include "check.h"

template <class T>
using Lanes = adjoin::Lanes<T, 2>;

struct Node {
  double value;
  Node* next;
};

__attribute__((noinline)) const Node* after(const Node* node) { return node->next; }

double product(const Node* node) { return node ? node->value * product(node->next) : 1; }

double chain(const Node* head) {
  double s = 0;
  for (const Node* node = head; node; node = after(node)) s = s * node->value + 1;
  return s + product(head);
}

ADJOIN_REVERSE(chain, head, return, width = 2)
double chain_reverse(const Node* head, Lanes<Node>* d_head, const Lanes<double>& seed);

ADJOIN_FORWARD(chain, head, return, width = 2)
double chain_forward(const Node* head, const Lanes<Node>* t_head, Lanes<double>& t);

struct Field {
  std::vector<double> now, old;
};

void advance(Field& field, double rate, int steps) {
  double* a = field.now.data();
  double* b = field.old.data();
  for (int k = 0; k < steps; ++k) {
    for (int i = 0; i < 2; ++i) b[i] = rate * a[i] * a[i];
    std::swap(a, b);
  }
  std::vector<double> grown = field.now;
  grown.push_back(rate);
  field.now.swap(grown);
}

ADJOIN_FORWARD(advance, field, rate, width = 2)
void advance_forward(Field& field, Lanes<Field>& t_field, double rate, Lanes<double> t_rate,
                     int steps);

ADJOIN_REVERSE(advance, field, rate, width = 2)
void advance_reverse(Field& field, Lanes<Field>& d_field, double rate, Lanes<double>& d_rate,
                     int steps);

void check_chain() {
  Node c{5, nullptr}, b{3, &c}, a{2, &b};  // (b + 1) c + 1 + a b c
  Node dc[2] = {}, db[2] = {{0, &dc[0]}, {0, &dc[1]}};
  Lanes<Node> da = {{{0, &db[0]}, {0, &db[1]}}};
  const Lanes<double> seed = {{1, 10}};
  CHECK_NEAR(chain_reverse(&a, &da, seed), 51);
  Lanes<double> t;
  chain_forward(&a, &da, t);
  for (int k = 0; k < 2; ++k) {
    CHECK_NEAR(da[k].value, seed[k] * 15);
    CHECK_NEAR(db[k].value, seed[k] * 15);
    CHECK_NEAR(dc[k].value, seed[k] * 10);
    CHECK_NEAR(t[k], seed[k] * 550);
  }
}

void check_field() {
  // After two steps, now[i] is rate^3 now[i]^4.
  Field field{{1, 2}, {0, 0}};
  Lanes<Field> t = {{{{0, 1}, {0, 0}}, {{0, 0}, {0, 0}}}};
  advance_forward(field, t, 0.5, {{0, 1}}, 2);
  CHECK(t[0].now.size() == 3 && t[1].now.size() == 3);
  CHECK_NEAR(t[0].now[1], 4);
  CHECK_NEAR(t[1].now[1], 12);
  CHECK_NEAR(t[1].now[2], 1);

  field = {{1, 2}, {0, 0}};
  Lanes<Field> d = {{{{0, 1, 0}, {0, 0}}, {{0, 0, 7}, {0, 0}}}};
  Lanes<double> d_rate{};
  advance_reverse(field, d, 0.5, d_rate, 2);
  CHECK(d[0].now.size() == 2 && d[1].now.size() == 2);
  CHECK_NEAR(d[0].now[1], 4);
  CHECK_NEAR(d_rate[0], 12);
  CHECK_NEAR(d_rate[1], 7);
}

int main() {
  check_chain();
  check_field();
  return check::status();
}
