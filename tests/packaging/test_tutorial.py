"""The tutorial's code and commands give the output that it shows."""

import re

from support import BUILD, ROOT, FolderTest


class Tutorial(FolderTest):
    def test_it_runs_as_written(self) -> None:
        page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")

        def blocks(language: str) -> str:
            return "\n".join(re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL))

        self.write("fit.cpp", blocks("cpp"))
        self.write("CMakeLists.txt", blocks("cmake"))
        self.environment["CMAKE_PREFIX_PATH"] = str(BUILD)
        printed = self.execute("sh", "-ec", blocks("sh"))
        self.assertIn("remark: cached", printed)
        self.assertEqual(printed.splitlines()[-1], blocks("text").strip())
        self.assertIn("misfit_grad", self.read("build/fit.adjoin/fit.adjoin.cpp"))
