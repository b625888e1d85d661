"""What a gradient stores and repeats. The cases check its numbers; these check its shape."""

import re

from support import FolderTest


class GradientTest(FolderTest):
    def gradient(self, body: str, before: str = "") -> str:
        """The gradient of a function of `x` and `n`, without comments."""
        self.write(
            "in.cpp",
            f"""
            #include <adjoin/adjoin.h>
            #include <cmath>
            #include <vector>
            {before}
            double f(const double* x, int n, double dt) {{ {body} }}
            ADJOIN_GRADIENT(f, x)
            double f_grad(const double* x, double* d_x, int n, double dt);
            """,
        )
        self.adjoin("in.cpp", "-o", "out.cpp", "--verify")
        return re.sub(r"//.*", "", self.read("out.cpp").partition("double f_grad")[2])

    def caches(self, gradient: str) -> list[str]:
        return re.findall(r"Cache<.*?> (saved_\w+)", gradient)


class Caches(GradientTest):
    def test_a_root_of_a_constant_is_not_stored(self) -> None:
        gradient = self.gradient("""
            double u = x[0];
            for (int i = 0; i < n; ++i) u *= x[i] * std::sqrt(dt);
            for (int i = 0; i < n; ++i)
              if (i % 2) u += x[i] * std::sqrt(2 * dt);
            return u;""")
        self.assertEqual(self.caches(gradient), ["saved_u"])

    def test_a_weight_computed_after_a_sum_does_not_keep_its_terms(self) -> None:
        gradient = self.gradient("""
            double sum = 0, rate = 0;
            for (int i = 0; i < n; ++i) sum += std::exp(x[i]);
            for (int i = 0; i < n; ++i) rate += x[i];
            return std::exp(rate) * sum;""")
        self.assertEqual(self.caches(gradient), [])

    def test_a_rounded_test_is_stored_if_a_cache_depends_on_it(self) -> None:
        loop = """
            double sum = 0;
            for (int i = 0; i < n; ++i)
              if (%s > 1) sum += %s;
            return std::log(sum);"""
        for test, term, is_stored in [
            ("x[i] * dt + x[0]", "std::exp(x[i])", True),
            ("x[i] * dt + x[0]", "x[i] * x[i]", False),
            ("x[i]", "std::exp(x[i])", False),
        ]:
            with self.subTest(f"{test}, {term}"):
                caches = self.caches(self.gradient(loop % (test, term)))
                self.assertEqual("saved_condition" in caches, is_stored)

    def test_a_state_is_kept_once(self) -> None:
        gradient = self.gradient("""
            std::vector<double> state(n), drive(n);
            double total = 0;
            for (int t = 0; t < n; ++t) {
              for (int i = 0; i < n; ++i) {
                drive[i] = 1;
                for (int j = 0; j < n; ++j) drive[i] += x[i + j] * state[j];
              }
              for (int i = 0; i < n; ++i) state[i] = std::tanh(drive[i]);
              for (int i = 1; i < n; ++i) total += x[i] * state[i - 1];
            }
            return total;""")
        self.assertEqual(self.caches(gradient), ["saved_tanh"])

    def test_neighbours_share_a_cache(self) -> None:
        gradient = self.gradient("""
            std::vector<double> u(x, x + n), next(n);
            for (int t = 0; t < n; ++t) {
              for (int i = 0; i < n; ++i) {
                next[i] = x[i] * u[i];
                if (i > 0) next[i] += x[0] * u[i - 1];
                if (i + 1 < n) next[i] += x[1] * u[i + 1];
              }
              for (int i = 0; i < n; ++i) u[i] += next[i];
            }
            return u[0];""")
        self.assertEqual(self.caches(gradient), ["saved_u"])

    def test_a_recursion_pushes_neither_arrays_nor_its_depth(self) -> None:
        self.gradient(
            "return paths(x, n);",
            """double paths(const double* x, int depth) {
              double sum = 1;
              for (int i = 0; i < depth; ++i) sum += x[i] * paths(x + 1, depth - 1);
              return sum;
            }""",
        )
        self.assertEqual(re.findall(r"tape\.(push|allocate)", self.read("out.cpp")), ["push"])


class Arithmetic(GradientTest):
    def test_a_short_array_becomes_variables(self) -> None:
        gradient = self.gradient("""
            double v[3], sum = 0;
            for (int i = 0; i < 3; ++i) v[i] = std::sin(x[i]);
            for (int i = 0; i < 3; ++i)
              for (int j = i; j < 3; ++j) sum += v[i] * v[j];
            return sum;""")
        self.assertIn("v_2", gradient)
        self.assertNotIn("for (", gradient)

    def test_both_sides_of_a_branch_add_once(self) -> None:
        gradient = self.gradient("if (dt > 0) return std::sin(x[n]); else return x[n] * x[n];")
        self.assertEqual(gradient.count("d_x[n]"), 1)

    def test_a_constant_keeps_its_name_only_where_it_stands_alone(self) -> None:
        gradient = self.gradient(
            "return x[0] * mass + x[1] * (1 / (reach * reach));",
            "constexpr double mass = 3, reach = 2;",
        )
        self.assertIn("mass", gradient)
        self.assertIn("0.25", gradient)

    def test_half_a_square_has_a_plain_slope(self) -> None:
        self.assertRegex(self.gradient("return 0.5 * x[n] * x[n];"), r"d_x\[n\] \+= x(_n|\[n\]);")

    def test_a_reciprocal_needs_no_second_division(self) -> None:
        self.assertEqual(self.gradient("return 1 / x[0];").count(" / "), 1)
