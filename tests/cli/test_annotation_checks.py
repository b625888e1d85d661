"""What Adjoin accepts and refuses in widths, drivers and rules.

Derivatives here have bodies, so they are checked but not generated. To keep the tests quick, the
cases of a table share one input, each in a namespace of its own.
"""

import re
from collections.abc import Iterable

from support import FolderTest

PRELUDE = """\
#include <adjoin/adjoin.h>
#include <array>
#include <complex>
#include <span>
#include <vector>
using adjoin::Lanes;
using L = Lanes<double, 2>;
using std::vector;
double g(double weight) { return weight * weight; }
double sum(const double* x, int n) { return x[n - 1]; }
void step(const double* x, double* y, int n, int m) { y[m - 1] = x[n - 1]; }
void scale(double& x, double by) { x *= by; }
double rows(const double* const* x) { return x[0][0]; }
template <class T> T same(T x) { return x; }
template <class T> T head(const T* x, int n) { return x[n - 1]; }
struct S { double w; int n; double dot(const double* x) const; void grow(double by); };
double S::dot(const double* x) const { return w * x[0]; }
struct Abstract { double w; virtual double get() const = 0; };
double use(const Abstract& a) { return a.w; }
double unseen(const double*, int);
#define BODY { throw 0; }
"""
FIRST_LINE = PRELUDE.count("\n") + 1
G = "double d(double, L&);"
STEP = "void d(const double*, double*, int, int, double*);"
SUM = "double d(const double*, int, double*);"
MAP = "void d(int, const double*, int);"
RULE = "void r(const double* v, double* dv, int n, double seed) {}"

# A ^ marks where the error must point. These are found while parsing, which hides all others.
SYNTAX_MISTAKES = {
    f"ADJOIN_GRADIENT(g, weight, width = ^) {G}": "expected a width",
    f"ADJOIN_GRADIENT(g, weight, width = ^later) {G} const int later = 2;": "undeclared",
    f"ADJOIN_GRADIENT(g, weight, width = 2, ^width = 2) {G}": "given twice",
    f"ADJOIN_JACOBIAN(sum, ^return, x[n]) {SUM}": "list 'return' last",
    f"ADJOIN_MAP(sum, x[n], ^width = 2) {MAP}": "takes no 'width'",
    f"ADJOIN_MAP(step, x[n], ^scratch(y[m])) {MAP}": "takes no 'scratch'",
    f"ADJOIN_REVERSE_RULE(sum, v, return, ^width = 2) {RULE}": "a rule takes no 'width'",
    f"ADJOIN_REVERSE_RULE(sum, ^scratch(v[n])) {RULE}": "a rule takes no 'scratch'",
}

WIDTH_MISTAKES = {
    f"ADJOIN_GRADIENT(g, weight, width = ^0) {G}": "from 1 to 256, not 0",
    f"ADJOIN_GRADIENT(g, weight, width = ^-1) {G}": "from 1 to 256, not -1",
    f"ADJOIN_GRADIENT(g, weight, width = ^257) {G}": "from 1 to 256, not 257",
    f"ADJOIN_GRADIENT(g, weight, width = ^(1ULL << 32) + 2) {G}": "not 4294967298",
    f"ADJOIN_GRADIENT(g, weight, width = ^2.0) {G}": "integer constant",
    f"ADJOIN_GRADIENT(g, weight, width = ^true) {G}": "integer constant",
    f"int w = 2; ADJOIN_GRADIENT(g, weight, width = ^w) {G}": "integer constant",
    "ADJOIN_GRADIENT(g, weight, width = 3) double d(double, L& ^dw);": "Lanes<double, 3> &",
    f"ADJOIN_GRADIENT(use, ^a, width = 2) {G}": "abstract class",
    "ADJOIN_GRADIENT(g, weight) double d(double, L& ^dw);": "must have type 'double &'",
}

DRIVER_MISTAKES = {
    "ADJOIN_PULLBACK(g, weight) void ^d(double, double&);": "must return 'adjoin::Pullback'",
    f"ADJOIN_JACOBIAN(step, ^x, y[m]) {STEP}": "needs the length of the pointer 'x'",
    f"ADJOIN_JACOBIAN(step, ^y[m]) {STEP}": "inputs and then an output",
    f"ADJOIN_JACOBIAN(step, y[m], ^x[n]) {STEP}": "nothing can be written",
    f"ADJOIN_JACOBIAN(step, x[n], ^x[n], y[m]) {STEP}": "listed twice",
    f"ADJOIN_JACOBIAN(step, y[n], y[^m]) {STEP}": "another length",
    f"ADJOIN_JACOBIAN(sum, x[n], ^x[n], return) {SUM}": "listed twice",
    f"^ADJOIN_JACOBIAN(sum, return) {SUM}": "at least one parameter",
    "ADJOIN_JACOBIAN(g, weight, return) void d(double, const double* ^j);": "the Jacobian must",
    "ADJOIN_HESSIAN(rows, ^x[2]) void d(const double* const*, double*);": "cannot count",
    f"ADJOIN_HESSIAN(sum, ^x) {SUM}": "needs the length",
    f"ADJOIN_HESSIAN(sum, x[n], ^return) {SUM}": "only inputs",
    f"^ADJOIN_HESSIAN(step, x[n]) {STEP}": "needs a real scalar result",
    "ADJOIN_HESSIAN(g, weight) double ^d(double);": "lacks a parameter for the Hessian",
    f"double f(const double* x, int n); ADJOIN_HESSIAN(^f, x[n]) {SUM}": "no visible body",
    f"ADJOIN_MAP(sum, ^x) {MAP}": "needs the length of the pointer 'x'",
    "ADJOIN_MAP(g, ^weight[2]) void d(int, const double*);": "takes no length",
    "ADJOIN_MAP(scale, x, ^return) void d(int, double*, double);": "returns 'void'",
    "ADJOIN_MAP(sum, x[2 * ^n], n) void d(int, const double*, const int*);": "differs between",
    "ADJOIN_MAP(S::dot, this, x[^n]) void d(int, const S*, const double*);": "depend on 'this'",
    "ADJOIN_MAP(g, weight) double ^d(int, const double*);": "must return 'void'",
    "ADJOIN_MAP(g, weight) void d(^const double*);": "the number of calls",
    "ADJOIN_MAP(use, ^a) void d(int, const Abstract*);": "cannot be stacked",
    "void f(void* p); ADJOIN_MAP(f, ^p[1]) void d(int, void*);": "cannot be stacked",
    (
        "ADJOIN_GRADIENT(g, weight) double e(double, double&); "
        "ADJOIN_MAP(e, ^weight) void d(int, const double*, double&);"
    ): "no parameter named 'weight'",
}

RULE_MISTAKES = {
    f"ADJOIN_REVERSE_RULE(sum, ^u, return) {RULE}": "has a parameter named 'u'",
    f"ADJOIN_REVERSE_RULE(sum, v, ^x, return) {RULE}": "listed twice",
    f"ADJOIN_REVERSE_RULE(sum, v, ^dv, return) {RULE}": "does not stand for a parameter",
    f"ADJOIN_REVERSE_RULE(sum, ^this, return) {RULE}": "has no 'this'",
    f"ADJOIN_REVERSE_RULE(sum, v, ^n, return) {RULE}": "holds no floating-point data",
    f"ADJOIN_REVERSE_RULE(sum, v[^m], return) {RULE}": "undeclared identifier 'm'",
    f"ADJOIN_REVERSE_RULE(sum, v[int(^seed)], return) {RULE}": "the shadow 'seed'",
    f"^ADJOIN_REVERSE_RULE(sum, v) {RULE}": "add 'return'",
    "ADJOIN_REVERSE_RULE(g, x, return) double ^r(double x, double&, double) BODY": "'void'",
    "ADJOIN_FORWARD_RULE(g, x, return) void ^r(double x, double, double&) {}": "return 'double'",
    "ADJOIN_FORWARD_RULE(g, ^x[2], return) double r(double x, double, double&) BODY": "no length",
    "ADJOIN_REVERSE_RULE(same, x, return) void r(float x, float ^dx, float) {}": "'float &'",
    "ADJOIN_REVERSE_RULE(head, x, return) void ^r(float x, float&, int, float) {}": "does not fit",
    "ADJOIN_REVERSE_RULE(g, x, return) template <class T> void r(T x, T ^dx, T) {}": "'double &'",
    "ADJOIN_REVERSE_RULE(same, x, return) template <class T> void r(T x, T ^dx, T) {}": "adds to",
    "ADJOIN_REVERSE_RULE(same, x, return) template <class T> void ^r(T x, T&) {}": "the seed",
    "ADJOIN_REVERSE_RULE(same, x, return) template <class T> T ^r(T x, T&, T) BODY": "'void'",
    "ADJOIN_FORWARD_RULE(same, x, return) template <class T> T r(T x, T, T ^t) BODY": "reference",
    (
        "ADJOIN_REVERSE_RULE(sum, x[^n], return) "
        "template <class I> void r(const double* x, double*, I n, double) {}"
    ): "must not depend on a template's arguments",
}

VALID_WIDTHS = [
    "ADJOIN_GRADIENT(g, weight, width = 256) double d(double, Lanes<double, 256>&) BODY",
    "ADJOIN_GRADIENT(g, weight, width = 1) double d(double, Lanes<double, 1>&) BODY",
    "constexpr int N = 1; ADJOIN_GRADIENT(g, width = 2 * N, weight) void d(double, L&) BODY",
    "enum { N = 2 }; ADJOIN_GRADIENT(g, width = N < 3 ? N : 3, weight) void d(double, L&) BODY",
    (
        "template <class T, int N> constexpr int size = N * sizeof(T); "
        "ADJOIN_GRADIENT(g, width = size<char, 2>, weight, exact = true) void d(double, L&) BODY"
    ),
    (
        "template <int N> constexpr int twice() { return 2 * N; } "
        "ADJOIN_GRADIENT(g, weight, width = twice<1>()) void d(double, L&) BODY"
    ),
    "ADJOIN_FORWARD(g, weight, return, width = 2) void d(double, L, L&) BODY",
    "ADJOIN_FORWARD(g, weight, return, width = 2) void d(double, const L&, L&) BODY",
    "ADJOIN_REVERSE(same, x, return, width = 2) void d(double, L&, const L&) BODY",
    "ADJOIN_FORWARD(rows, x, width = 2) void d(const double* const*, const L* const*) BODY",
    "ADJOIN_GRADIENT(rows, x, width = 2) void d(const double* const*, L**) BODY",
    "ADJOIN_GRADIENT(S::dot, this, width = 2) void d(const S&, Lanes<S, 2>&, const double*) BODY",
    (
        "void f(const double (&a)[2][3], std::span<const double, 3> s, vector<vector<S>>& v) {} "
        "ADJOIN_FORWARD(f, a, s, v, width = 2) void d(const double (&)[2][3], const L (&)[2][3], "
        "std::span<const double, 3>, std::span<const L, 3>, "
        "vector<vector<S>>&, vector<vector<Lanes<S, 2>>>&) BODY"
    ),
    (
        "using C = std::complex<float>; std::array<double, 3> f(C z) BODY "
        "ADJOIN_REVERSE(f, z, return, width = 2) void d(C, Lanes<C, 2>&, std::array<L, 3>) BODY"
    ),
    (
        "ADJOIN_GRADIENT(g, weight, width = 2) void e(double w, L& dw) BODY "
        "ADJOIN_FORWARD(e, dw, width = 3) void d(double, L&, Lanes<L, 3>&) BODY"
    ),
]

VALID_DRIVERS = [
    "ADJOIN_PULLBACK(g, weight, return, width = 2) adjoin::Pullback d(double, L&, L) BODY",
    "ADJOIN_JACOBIAN(step, x[n], y[m]) void d(const double*, double*, int, int, float*) BODY",
    "ADJOIN_JACOBIAN(step, y[m], y[m]) void d(const double*, double*, int, int, double*) BODY",
    "ADJOIN_JACOBIAN(step, y, y[m]) void d(const double*, double*, int, int, double*) BODY",
    "ADJOIN_JACOBIAN(scale, x, by, x, width = 3) void d(double&, double, double*) BODY",
    "ADJOIN_JACOBIAN(head, x[n], return) float d(const float*, int, float*) BODY",
    (
        "void f(vector<double>& y, double* t, std::span<const double> x) {} "
        "ADJOIN_JACOBIAN(f, x, y, scratch(t[y.size()]), strong_zero = true) "
        "void d(vector<double>&, double*, std::span<const double>, double*) BODY"
    ),
    "ADJOIN_HESSIAN(S::dot, this, x[n]) void d(const S&, const double*, long double*) BODY",
    "ADJOIN_MAP(sum, x[n], return) void d(std::size_t, const double*, int, double*) BODY",
    "ADJOIN_MAP(sum, n) void d(short, const double*, const int*) BODY",
    "ADJOIN_MAP(scale, x, by) void d(int, double*, const double*) BODY",
    "ADJOIN_MAP(S::dot, this, x[3]) void d(int, const S*, const double*) BODY",
    "ADJOIN_MAP(S::grow, this) void d(int, S*, double) BODY",
    "ADJOIN_MAP(same, x, return) void d(int, const float*, float*) BODY",
    "ADJOIN_MAP(head, x[n]) void d(int, const float*, int) BODY",
    # The annotated declaration names the parameters, whatever the others call them.
    (
        "void e(const double* dx, double* x, int); "
        "ADJOIN_MAP(e, dx[n]) void d(int, const double*, double*, int) BODY "
        "ADJOIN_FORWARD(e, dx) void f(const double*, double*, double*, int) BODY "
        "ADJOIN_GRADIENT(sum, x) void e(const double* x, double* dx, int n); "
        "void e(const double* dx, double* d_x, int) BODY"
    ),
]

VALID_RULES = [
    f"ADJOIN_REVERSE_RULE(unseen, v[std::max(n, 1)], return) {RULE}",
    "ADJOIN_REVERSE_RULE(sum, x[n], return) void r(const double*, double*, int, double) {}",
    "ADJOIN_FORWARD_RULE(scale, x, b) void r(double& a, double&, double b, double) {}",
    (
        "ADJOIN_REVERSE_RULE(step, x[n], y[m]) "
        "void r(const double* x, double*, double* y, double*, int n, int m) {}"
    ),
    (
        "ADJOIN_REVERSE_RULE(S::dot, this, x[s.n], return) "
        "void r(const S& s, S&, const double* x, double*, const double&) {}"
    ),
    "ADJOIN_FORWARD_RULE(S::grow, this) void r(S&, S&, double) {}",
    "ADJOIN_FORWARD_RULE(same, x, return) auto r(float x, float, float&) { return x; }",
    (
        "ADJOIN_REVERSE_RULE(head, x[2 * n], return) "
        "template <class T> void r(const T* x, T*, int n, T) {}"
    ),
    (
        "ADJOIN_REVERSE_RULE(sum, v[k], return) void r(const double* v, double*, int k, double); "
        "void r(const double*, double*, int v, double) {}"
    ),
    (
        "template <int N> double f(const double* x); "
        "ADJOIN_REVERSE_RULE(f, x[2], return) void r(const double*, double*, double) {}"
    ),
    (
        "template <class... T> double f(double x, T... rest); "
        "ADJOIN_REVERSE_RULE(f, x, return) void r(double, double&, int, int, double) {}"
    ),
    (
        "vector<double> f(const vector<double>&); ADJOIN_FORWARD_RULE(f, v, return) "
        "vector<double> r(const vector<double>& v, const vector<double>&, vector<double>&) BODY"
    ),
]

WRONG_SIGNATURES = [
    "ADJOIN_FORWARD(sum, x, return, width = 4) void d() BODY",
    "ADJOIN_REVERSE(S::dot, this, x, return, width = 4) void d() BODY",
    "double f(vector<std::array<float, 2>> v); ADJOIN_GRADIENT(f, v, width = 2) int d() BODY",
    "ADJOIN_PULLBACK(step, x, y) void d() BODY",
    "ADJOIN_JACOBIAN(step, x[n], y[m]) void d(const double*, double*, int, int) BODY",
    "ADJOIN_HESSIAN(head, x[n]) int d(const float*, int) BODY",
    "ADJOIN_MAP(scale, x, by) void d(int count, double& x, double by) BODY",
    "double f(double result, int count); ADJOIN_MAP(f, result, return) double d() BODY",
    "double f(double x, double d_x, double seed); ADJOIN_REVERSE(f, x, return) void d() BODY",
    "ADJOIN_REVERSE_RULE(sum, v[n], return) double r(const double* v, int n) BODY",
    "ADJOIN_FORWARD_RULE(S::dot, this, x, return) void r(const S& s, const double* x) BODY",
]


def in_namespaces(cases: Iterable[str]) -> list[str]:
    return [f"namespace case{i} {{ {case} }}" for i, case in enumerate(cases)]


class AnnotationChecks(FolderTest):
    def transpile(self, lines: list[str], status: int) -> str:
        self.write("in.cpp", PRELUDE + "\n".join(lines) + "\n")
        flags = ["-std=c++20", "-ferror-limit=0", "-fdiagnostics-parseable-fixits"]
        return self.adjoin("in.cpp", "-o", "out.cpp", "--", *flags, status=status)

    def assert_located(self, mistakes: dict[str, str]) -> None:
        marked = in_namespaces(mistakes)
        printed = self.transpile([line.replace("^", "") for line in marked], status=1)
        cases = zip(marked, mistakes.values(), strict=True)
        for number, (line, message) in enumerate(cases, FIRST_LINE):
            with self.subTest(line):
                errors = re.findall(rf"in.cpp:{number}:(\d+: error: .*)", printed)
                self.assertEqual(len(errors), 1, errors)
                self.assertRegex(errors[0], f"^{line.index('^') + 1}: .*{re.escape(message)}")

    def assert_fixed(self, cases: list[str]) -> None:
        lines = in_namespaces(cases)
        printed = self.transpile(lines, status=1)
        edits = re.findall(r'^fix-it:.*:\{(\d+):(\d+)-\d+:(\d+)\}:"(.*)"$', printed, re.M)
        for number, begin, end, text in reversed(edits):
            i = int(number) - FIRST_LINE
            lines[i] = lines[i][: int(begin) - 1] + text + lines[i][int(end) - 1 :]
        self.assertEqual(len({edit[0] for edit in edits}), len(cases), printed)
        self.transpile(lines, status=0)

    def test_syntax_mistakes(self) -> None:
        self.assert_located(SYNTAX_MISTAKES)

    def test_width_mistakes(self) -> None:
        self.assert_located(WIDTH_MISTAKES)

    def test_driver_mistakes(self) -> None:
        self.assert_located(DRIVER_MISTAKES)

    def test_rule_mistakes(self) -> None:
        self.assert_located(RULE_MISTAKES)

    def test_valid_widths(self) -> None:
        self.transpile(in_namespaces(VALID_WIDTHS), status=0)

    def test_valid_drivers(self) -> None:
        self.transpile(in_namespaces(VALID_DRIVERS), status=0)

    def test_valid_rules(self) -> None:
        self.transpile(in_namespaces(VALID_RULES), status=0)

    def test_misspelt_width_is_fixed(self) -> None:
        self.assert_fixed(["ADJOIN_GRADIENT(g, weight, widh = 2) void d(double, L&) BODY"])

    def test_signatures_are_fixed(self) -> None:
        self.assert_fixed(WRONG_SIGNATURES)
