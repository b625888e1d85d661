"""Derivatives of functions that other sources define."""

import json

from support import ROOT, FolderTest

SOURCES = ROOT / "tests/cli/many_files"
WARNINGS = ["-Wall", "-Wextra", "-Werror"]
GRADIENT = """\
#include <adjoin/adjoin.h>
double g(double x);
double f(double x) { return x * g(x); }
ADJOIN_GRADIENT(f, x)
double f_grad(double x, double& dx);
"""


def expecting(slope: int) -> str:
    return f"int main() {{ double dx = 0; f_grad(2, dx); return dx != {slope}; }}\n"


class Program(FolderTest):
    def test_agrees_with_finite_differences(self) -> None:
        others = sorted(set(SOURCES.glob("*.cpp")) - {SOURCES / "main.cpp"})
        (self.folder / "my build").mkdir()
        options = ["-o", "my build/out.cpp", "--verify", "--depfile", "out.d"]
        self.adjoin(SOURCES / "main.cpp", *options, *(f"--with={other}" for other in others))
        self.compile_and_run("my build/out.cpp", *map(str, others), *WARNINGS)
        self.assertIn("springs.cpp", self.read("out.d"))
        self.assertIn("units.h", self.read("out.d"))
        self.assertNotIn("log.cpp", self.read("out.d"))

    def test_a_header_gives_each_source_its_own_constant(self) -> None:
        self.write(
            "k.h", "const double k = K;\nstatic inline double times(double x) { return k * x; }"
        )
        self.write(
            "g.cpp", '#define K 5\n#include "k.h"\ndouble g(double x) { return k * times(x); }'
        )
        self.write("in.cpp", '#define K 3\n#include "k.h"\n' + GRADIENT + expecting(100))
        self.adjoin("in.cpp", "-o", "out.cpp", "--with", "g.cpp")
        self.compile_and_run("out.cpp", "g.cpp")

    def test_annotation_in_a_header_of_two_sources(self) -> None:
        self.write("f.h", GRADIENT.replace("double f(double x) {", "inline double f(double x) {"))
        self.write("g.cpp", '#include "f.h"\ndouble g(double x) { return x * x; }\n')
        self.write("in.cpp", '#include "f.h"\n' + expecting(12))
        self.adjoin("in.cpp", "-o", "out.cpp", "--with", "g.cpp")
        self.adjoin("g.cpp", "-o", "g.out.cpp")
        self.compile_and_run("out.cpp", "g.out.cpp", *WARNINGS)

    def test_including_a_source_reaches_what_is_private_to_it(self) -> None:
        self.write("g.cpp", "static int calls;\ndouble g(double x) { return ++calls * x; }\n")
        self.write("in.cpp", '#include "g.cpp"\n' + GRADIENT + expecting(4))
        self.adjoin("in.cpp", "-o", "out.cpp")
        self.compile_and_run("out.cpp")


class Database(FolderTest):
    def database(self, *commands: list[str]) -> None:
        entries = [
            {"directory": str(self.folder), "file": words[-1], "arguments": ["g++", "-c", *words]}
            for words in commands
        ]
        self.write("my build/compile_commands.json", json.dumps(entries))

    def test_finds_a_callee_and_its_flags(self) -> None:
        self.write("in.cpp", GRADIENT + expecting(20))
        self.write("my g.cpp", "double g(double x) { return K * x; }\n")
        self.write("broken.cpp", "never read")
        self.database(["-DK=1", "in.cpp"], ["-DK=5", "my g.cpp"], ["broken.cpp"])
        self.adjoin("in.cpp", "-o", "out.cpp", "-p", "my build")
        self.compile_and_run("out.cpp", "my g.cpp", "-DK=5")

    def test_two_definitions_need_a_choice(self) -> None:
        self.write("in.cpp", GRADIENT + expecting(12))
        self.write("mock.cpp", "double g(double x) { return x; }\n")
        self.write("real.cpp", "double g(double x) { return 3 * x; }\n")
        self.adjoin("real.cpp", "-o", "real.adjoin.cpp")
        self.database(["in.cpp"], ["mock.cpp"], ["real.adjoin.cpp"])
        printed = self.adjoin("in.cpp", "-o", "out.cpp", "-p", "my build", status=1)
        self.assertRegex(
            printed, r"in.cpp:2:8: error: 'g' is defined in both .*mock.cpp and .*real.cpp"
        )
        self.adjoin("in.cpp", "-o", "out.cpp", "-p", "my build", "--with", "real.cpp")
        self.compile_and_run("out.cpp", "real.cpp")


class Refusals(FolderTest):
    def check(self, other: str, *patterns: str, text: str = GRADIENT) -> None:
        self.write("in.cpp", text)
        self.write("g.cpp", other)
        printed = self.adjoin("in.cpp", "-o", "out.cpp", "--with", "g.cpp", status=1)
        for pattern in patterns:
            self.assertRegex(printed, pattern)
        self.assertFalse((self.folder / "out.cpp").exists())

    def test_no_source_defines_it(self) -> None:
        self.check(
            "static double g(double x) { return x; }", r"in.cpp:3:\d+: error: .*'g'", "--with"
        )

    def test_an_error_in_the_other_source(self) -> None:
        self.check("double g(double x) { return y; }", r"g.cpp:1:29: error: use of undeclared")

    def test_an_error_is_located_in_its_own_source(self) -> None:
        self.check(
            "double h(double);\ndouble g(double x) { return h(x); }",
            r"g.cpp:2:29: error: cannot differentiate 'h'",
            r"in.cpp:3:33: note: called from here",
            r"in.cpp:4:1: note: derivative requested here",
        )

    def test_a_logger_may_write_a_global_that_is_read_later(self) -> None:
        self.check(
            "double k = 3;\nvoid note(double);\ndouble g(double x) { note(x); return k * x; }",
            r"g.cpp:3:22: error: cannot differentiate 'note'",
            "mark it ADJOIN_INACTIVE",
        )

    def test_a_private_variable(self) -> None:
        self.check(
            "static double gain = 2;\ndouble g(double x) { return gain * x; }",
            r"g.cpp:2:29: .*'gain'",
            "private to g.cpp",
            text="static double gain = 3;\n" + GRADIENT,
        )

    def test_a_class_that_only_one_source_defines(self) -> None:
        self.check(
            "struct S { double k; };\ndouble g(const S* s, double x) { return s->k * x; }",
            r"g.cpp:2:\d+: error: .*only this source defines",
            text=GRADIENT.replace(
                "double g(", "struct S; extern S* s; double g(const S*, "
            ).replace("g(x)", "g(s, x)"),
        )

    def test_a_class_with_two_definitions(self) -> None:
        self.check(
            "struct S { double b, a; };\ndouble g(S s) { return s.a; }",
            r"g.cpp:2:8: error: the sources do not agree",
            text=GRADIENT.replace(
                "double g(double x)", "struct S { double a, b; }; double g(S)"
            ).replace("g(x)", "g({x, 1})"),
        )

    def test_a_rule_for_the_library_that_one_source_lacks(self) -> None:
        self.check(
            "#include <cmath>\ndouble g(double x) { return std::sqrt(x); }",
            r"g.cpp:2:\d+: error: this source does not see the rule for 'sqrt'",
            text=GRADIENT
            + "ADJOIN_FORWARD_RULE(std::sqrt, x, return)\n"
            + "double safe(double x, double, double& t) { t = 0; return std::sqrt(x); }",
        )

    def test_bad_usage(self) -> None:
        self.write("in.cpp", GRADIENT)
        self.assertIn("cannot read", self.adjoin("in.cpp", "-o", "o", "--with", "no.cpp", status=1))
        self.write("g.cpp", "// kept")
        self.write("list", "g.cpp -DX\n")
        for option in ["--with=g.cpp", "--with-list=list"]:
            self.assertIn("overwrite", self.adjoin("in.cpp", "-o", "g.cpp", option, status=2))
        self.assertEqual(self.read("g.cpp"), "// kept")
