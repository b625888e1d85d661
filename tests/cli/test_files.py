"""The output file, the depfile, and the encodings and paths of real sources."""

import codecs

from support import CHECK_SQUARE, SQUARE, FolderTest

PROGRAM = SQUARE + CHECK_SQUARE


class Output(FolderTest):
    def test_an_error_removes_the_stale_output(self) -> None:
        self.write("in.cpp", SQUARE + "int broken = ;\n")
        self.write("out.cpp", "// from an earlier run\n")
        self.assertIn("in.cpp:5:14: error:", self.adjoin("in.cpp", "-o", "out.cpp", status=1))
        self.assertEqual([path.name for path in self.folder.iterdir()], ["in.cpp"])

    def test_unwritable_output(self) -> None:
        self.write("in.cpp", SQUARE)
        self.assertIn("cannot write", self.adjoin("in.cpp", "-o", "missing/out.cpp", status=1))

    def test_standard_output(self) -> None:
        self.write("in.cpp", SQUARE)
        self.assertIn('#include "in.cpp"', self.adjoin("in.cpp", "-o", "-"))

    def test_is_the_same_wherever_the_tree_is(self) -> None:
        for tree in ["one", "another"]:
            source = self.write(f"{tree}/src/in.cpp", SQUARE)
            (self.folder / tree / "build").mkdir()
            self.adjoin(source, "-o", f"{tree}/build/out.cpp")
        self.assertIn('#include "../src/in.cpp"', self.read("one/build/out.cpp"))
        self.assertEqual(self.read("one/build/out.cpp"), self.read("another/build/out.cpp"))

    def test_in_a_symlinked_folder(self) -> None:
        self.write("in.cpp", PROGRAM)
        (self.folder / "far/away").mkdir(parents=True)
        (self.folder / "build").symlink_to("far/away")
        self.adjoin("in.cpp", "-o", "build/out.cpp")
        self.compile_and_run("build/out.cpp")

    def test_is_valid_input(self) -> None:
        self.write("in.cpp", PROGRAM)
        self.adjoin("in.cpp", "-o", "once.cpp")
        self.adjoin("once.cpp", "-o", "twice.cpp")
        self.compile_and_run("twice.cpp")

    def test_depfile_is_escaped(self) -> None:
        self.write("a b#c$d.h", "")
        self.write("in.cpp", '#include "a b#c$d.h"\n' + SQUARE)
        self.adjoin("in.cpp", "-o", "my out.cpp", "--depfile", "out.d")
        rule = self.read("out.d")
        self.assertTrue(rule.startswith("my\\ out.cpp:"), rule)
        for dependency in [f"{self.folder}/in.cpp", f"{self.folder}/a\\ b\\#c$$d.h", "/rules.h"]:
            self.assertIn(dependency, rule)


class Input(FolderTest):
    def check(self, name: str, text: str | bytes) -> None:
        self.write(name, text)
        self.adjoin(name, "-o", "out.cpp")
        self.compile_and_run("out.cpp", "-Wall", "-Wextra", "-Werror")

    def test_byte_order_mark_and_crlf(self) -> None:
        self.check("in.cpp", codecs.BOM_UTF8 + PROGRAM.replace("\n", "\r\n").encode())
        self.assertNotIn(b"\r", (self.folder / "out.cpp").read_bytes())

    def test_utf8_names(self) -> None:
        self.check("modèle.cpp", PROGRAM.replace("x", "θ"))

    def test_latin1_comment(self) -> None:
        self.check("in.cpp", PROGRAM.replace("x * x; }", "x * x; }  // carré").encode("latin-1"))

    def test_spaces_and_brackets_in_the_path(self) -> None:
        self.check("my models [old]/in (1).cpp", PROGRAM)
