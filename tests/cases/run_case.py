#!/usr/bin/env python3
"""Differentiates, compiles and runs one case, or checks that Adjoin refuses it.

A case prints "ok" when its checks hold. A case with `// error: word` marks must be refused, with
an error or a note that names the word at a marked line. Several marks, or `a|b`, are alternatives.
"""

import argparse
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

CASES = Path(__file__).resolve().parent
FLAGS = ["-std=c++20", f"-I{CASES}"]
RUNTIME = [f"-I{CASES.parents[1] / 'runtime/include'}", "-fopenmp-simd"]
WARNINGS = ["-Wall", "-Wextra", "-Werror"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-g1"]
TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Build:
    compiler: str
    flags: list[str]
    optimized: bool = True  # by Adjoin


# No verifier can see a miscompile, so each case also runs with Adjoin's optimisations off.
BUILDS = {
    "gcc": Build("g++", ["-O2"]),
    "clang": Build("clang++-22", ["-O2"]),
    "sanitized": Build("clang++-22", ["-O0", *SANITIZERS]),
    "unoptimized": Build("g++", ["-O0", "-DUNOPTIMIZED"], optimized=False),
}


class CaseError(Exception):
    pass


def execute(*command: str | Path, status: int = 0) -> str:
    """Returns what the command printed, if it ended with `status`."""
    shown = shlex.join(map(str, command))
    try:
        result = subprocess.run(
            command,
            check=False,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise CaseError(f"{shown}\n{error}") from None
    if result.returncode != status:
        raise CaseError(f"{shown}\nended with {result.returncode}, not {status}\n{result.stdout}")
    return result.stdout


class Case:
    def __init__(self, source: Path, adjoin: Path, work: Path) -> None:
        self.source = source
        self.adjoin = adjoin
        self.work = work
        self.generated: dict[bool, Path] = {}
        lines = enumerate(source.read_text(encoding="utf-8").splitlines(), 1)
        self.marks = {n: m[1] for n, line in lines if (m := re.search(r"// error: (\S+)$", line))}

    def transpile(self, output: Path, *options: str, status: int = 0) -> str:
        return execute(
            self.adjoin,
            self.source,
            "-o",
            output,
            "--verify",
            *options,
            "--",
            *FLAGS,
            status=status,
        )

    def check_refused(self) -> None:
        output = self.work / "refused.cpp"
        printed = self.transpile(output, status=1)
        if output.exists():
            raise CaseError("the input was refused, but an output file remains")
        located = re.findall(
            rf"{re.escape(self.source.name)}:(\d+):\d+: (?:error|note): (.*)", printed
        )
        if not re.search(r":\d+:\d+: error: ", printed) or not any(
            int(line) in self.marks and re.search(rf"\b({self.marks[int(line)]})\b", message)
            for line, message in located
        ):
            raise CaseError(f"expected a diagnostic at one of these lines: {self.marks}\n{printed}")

    def differentiate(self, optimized: bool) -> Path:
        if optimized not in self.generated:
            output = self.work / ("optimized.cpp" if optimized else "unoptimized.cpp")
            self.transpile(output, *([] if optimized else ["--disable=all"]))
            self.generated[optimized] = output
        return self.generated[optimized]

    def check_runs(self, name: str) -> None:
        build = BUILDS[name]
        source = self.differentiate(build.optimized)
        program, objects = self.work / name, self.work / f"{name}.o"
        compiler = [build.compiler, *build.flags, "-pthread"]
        # Most changes to Adjoin leave most of its output as it was.
        cache = ["ccache"] if shutil.which("ccache") else []
        execute(*cache, *compiler, *FLAGS, *RUNTIME, *WARNINGS, "-c", source, "-o", objects)
        execute(*compiler, objects, "-o", program)
        printed = execute(program)
        if "ok" not in printed.splitlines():
            raise CaseError(f"{program} ended before its checks did\n{printed}")
        program.unlink()
        objects.unlink()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", type=Path)
    parser.add_argument("--adjoin", type=Path, required=True, help="the executable")
    parser.add_argument("--work", type=Path, required=True, help="where generated code is kept")
    parser.add_argument("--builds", nargs="+", choices=BUILDS, default=list(BUILDS))
    arguments = parser.parse_args()

    arguments.work.mkdir(parents=True, exist_ok=True)
    case = Case(arguments.case, arguments.adjoin, arguments.work.resolve())
    step = "refusal"
    try:
        if case.marks:
            case.check_refused()
        else:
            for step in arguments.builds:
                case.check_runs(step)
    except CaseError as error:
        print(f"{step}: {error}")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
