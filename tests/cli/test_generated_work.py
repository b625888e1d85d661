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
