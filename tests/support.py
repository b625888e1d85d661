"""What the command-line and packaging tests share. Run them from this folder, as in
`python3 -m unittest cli/test_usage.py`."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("ADJOIN_BUILD_DIR", ROOT / "build"))
ADJOIN = BUILD / "bin/adjoin"

SQUARE = """\
#include <adjoin/adjoin.h>
double square(double x) { return x * x; }
ADJOIN_GRADIENT(square, x)
double square_grad(double x, double& dx);
"""
CHECK_SQUARE = """\
int main() {
  double dx = 0;
  return square_grad(3, dx) == 9 && dx == 6 ? 0 : 1;
}
"""


class FolderTest(unittest.TestCase):
    """Gives each test an empty folder outside the checkout, and runs commands in it."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.environment = dict(os.environ)

    def write(self, name: str, text: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def read(self, name: str) -> str:
        return (self.folder / name).read_text(encoding="utf-8")

    def execute(self, *command: str | Path, status: int = 0) -> str:
        """Checks the command's exit status and returns what it printed."""
        result = subprocess.run(
            command,
            check=False,
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        )
        self.assertEqual(result.returncode, status, f"{command}\n{result.stdout}")
        return result.stdout

    def adjoin(self, *arguments: str | Path, status: int = 0) -> str:
        return self.execute(ADJOIN, *arguments, status=status)

    def compile_and_run(self, source: str, *flags: str) -> None:
        self.execute("g++", source, f"-I{BUILD}/include", "-fopenmp-simd", *flags, "-o", "program")
        self.execute(self.folder / "program")
