"""What Adjoin cannot differentiate in CUDA is an error at its own line."""

import re
from pathlib import Path

from support import FolderTest


class Refusals(FolderTest):
    def test_each_marked_line_is_refused_and_no_other(self) -> None:
        for source in sorted((Path(__file__).parent / "refused").glob("*.cu")):
            with self.subTest(source.name):
                printed = self.adjoin(source, "-o", "out.cu", "--", "-ferror-limit=0", status=1)
                self.assertFalse((self.folder / "out.cu").exists())
                errors = re.split(r"(?m)^(?=\S+:\d+:\d+: error: )", printed)[1:]
                marks = [
                    (number, words)
                    for number, line in enumerate(source.read_text().splitlines(), 1)
                    for words in re.findall(r"// error: (.*)", line)
                ]
                self.assertEqual(len(errors), len(marks), printed)
                for (number, words), error in zip(marks, errors, strict=True):
                    self.assertRegex(error, rf"{source.name}:{number}:\d+: \w+: .*{words}")
