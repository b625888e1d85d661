#!/usr/bin/env python3
"""Checks Adjoin's derivatives of random programs against nested dual numbers.

Each batch of programs is differentiated three times: with all optimisations, with none, and
without one of them. Each failure gets a source file that reproduces it alone.

Seeds from 1000000 on give loops for SIMD lanes. Those are differentiated as usual, and then with
every loop in lanes that can be.
"""

import argparse
import os
import random
import re
import shlex
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lane_programs import FIRST_SEED, write_lane_program
from modes import MODES, Chain, call_primal, make_chain
from programs import Lines, braced, write_program

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
FLAGS = ["-std=c++20", f"-I{HERE}", "-w"]
# Both make a read of uninitialised memory give a wrong answer, where it might have found zero.
DEFAULT_COMPILER = "clang++-22 -O0 -ftrivial-auto-var-init=pattern"
CASE_NAME = re.compile(r"\bp\d+_[a-z_]*[a-z](?=_\d|$)")
RUN_ENVIRONMENT = {**os.environ, "MALLOC_PERTURB_": "165"}


@dataclass(frozen=True)
class Case:
    seed: int
    mode: str
    chain: Chain

    @property
    def name(self) -> str:
        return self.chain.name


@dataclass(frozen=True)
class Outcome:
    status: int
    printed: str


def execute(*command: str | Path, timeout: float | None = None) -> Outcome:
    try:
        result = subprocess.run(
            command,
            check=False,
            env=RUN_ENVIRONMENT if len(command) == 1 else None,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        return Outcome(-1, f"still running after {timeout} s")
    return Outcome(result.returncode, result.stdout)


def must_succeed(*command: str | Path) -> None:
    outcome = execute(*command)
    if outcome.status != 0:
        sys.exit(f"{shlex.join(map(str, command))}\n{outcome.printed}")


def optional_passes() -> list[str]:
    source = (ROOT / "transpiler/driver/pass_runner.cpp").read_text(encoding="utf-8")
    body = source.partition("optional_pass_names() {")[2].partition("}")[0]
    return re.findall(r'"(\w+)"', body)


def choose_modes(seed: int, allowed: Sequence[str], count: int) -> list[str]:
    """Consecutive seeds take their first mode in turn, so that a short range covers them all."""
    first = allowed[seed % len(allowed)]
    others = [mode for mode in allowed if mode != first]
    return [first, *random.Random(seed).sample(others, min(count, len(allowed)) - 1)]


def primal_code(cases: Sequence[Case]) -> Lines:
    programs = {case.seed: case.chain.program for case in cases}
    lines = ['#include "library.h"']
    for seed, name in programs.items():
        lines += ["", *(write_program if seed < FIRST_SEED else write_lane_program)(seed, name)]
    return lines


def derivative_code(cases: Sequence[Case]) -> Lines:
    lines = ["", "#include <adjoin/adjoin.h>"]
    for case in cases:
        lines += ["", f"// {case.name}", *case.chain.derivative_code()]
    return lines


def oracle_code(cases: Sequence[Case]) -> Lines:
    lines = ["", '#include "oracle.h"']
    for program in dict.fromkeys(case.chain.program for case in cases):
        head = f"void {program}_oracle(oracle::Number* state, int n)"
        lines += braced(head, [call_primal(program)])
    lines += [line for case in cases for line in case.chain.oracle_code()]
    return lines


def main_code(cases: Sequence[Case]) -> Lines:
    addresses = ", ".join(f"&{case.name}" for case in cases)
    return braced("int main()", [f"return oracle::check({{{addresses}}});"])


def write(path: Path, lines: Lines) -> Path:
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def blame(cases: Sequence[Case], printed: str, source: Path) -> dict[str, str]:
    """Maps the name of each case that an error points into to that error and its notes."""
    by_name = {case.name for case in cases}
    owners: list[str | None] = [None]  # By line: the case that was named last.
    for line in source.read_text(encoding="utf-8").splitlines():
        named = CASE_NAME.search(line)
        owners.append(named[0] if named and named[0] in by_name else owners[-1])
    blamed: dict[str, str] = {}
    for error in re.split(r"^(?=.*\berror: )", printed, flags=re.MULTILINE):
        for number in re.findall(rf"{re.escape(source.name)}:(\d+):\d+: (?:error|note)", error):
            if owner := owners[min(int(number), len(owners) - 1)]:
                blamed.setdefault(owner, error)
                break
        # An internal error has no location, but names a function.
        named = CASE_NAME.search(error) if "internal error" in error else None
        if named and named[0] in by_name:
            blamed.setdefault(named[0], error)
    return blamed


def split(cases: Sequence[Case], printed: str) -> tuple[Sequence[Case], Sequence[Case]]:
    """Sets apart the cases of the programs that a failure mentions, or else half of them."""
    mentioned = set(re.findall(r"\bp\d+", printed))
    suspects = [case for case in cases if case.chain.program in mentioned]
    if 0 < len(suspects) < len(cases):
        return suspects, [case for case in cases if case.chain.program not in mentioned]
    return cases[: len(cases) // 2], cases[len(cases) // 2 :]


class Runner:
    def __init__(self, adjoin: Path, compiler: list[str], work: Path) -> None:
        self.adjoin = adjoin
        self.compiler = [*compiler, *FLAGS, f"-I{ROOT / 'runtime/include'}", "-fopenmp-simd"]
        self.work = work
        self.verdicts: Counter[str] = Counter()
        self.failed: dict[str, Case] = {}
        self.seconds: defaultdict[str, float] = defaultdict(float)
        (work / "failures").mkdir(parents=True, exist_ok=True)
        must_succeed(*self.compiler, "-O2", "-c", HERE / "oracle.cpp", "-o", work / "oracle.o")

    def timed(self, step: str, *command: str | Path, timeout: float | None = None) -> Outcome:
        start = time.monotonic()
        outcome = execute(*command, timeout=timeout)
        self.seconds[step] += time.monotonic() - start
        return outcome

    def fail(self, case: Case, options: list[str], symptom: str) -> None:
        self.failed[case.name] = case
        path = self.work / "failures" / f"{case.name}.cpp"
        output, program = path.with_suffix(".adjoin.cpp"), path.with_suffix("")
        commands: list[list[str | Path]] = [
            [self.adjoin, path, "-o", output, "--verify", *options, "--", *FLAGS],
            [*self.compiler, output, HERE / "oracle.cpp", "-o", program],
            [program],
        ]
        lines = [f"// {shlex.join(map(str, command))}" for command in commands]
        parts = (primal_code, derivative_code, oracle_code, main_code)
        write(path, lines + [line for part in parts for line in part([case])])
        print(f"seed {case.seed}, {case.mode}, {' '.join(options) or 'optimised'}: {path}")
        for line in symptom.strip().splitlines()[:6]:
            print(f"    {line[:300]}", flush=True)

    def build(self, cases: Sequence[Case], options: list[str], stem: str) -> list[Path]:
        """Returns object files for the cases that can be differentiated and compiled."""
        if not cases:
            return []
        source = write(self.work / f"{stem}.cpp", primal_code(cases) + derivative_code(cases))
        output, objects = self.work / f"{stem}.adjoin.cpp", self.work / f"{stem}.o"
        command = [self.adjoin, source, "-o", output, "--verify", *options, "--", *FLAGS]
        timeout = 60 + len(cases)
        outcome = self.timed("differentiating", *map(str, command), timeout=timeout)
        if outcome.status == 0:
            source = output
            outcome = self.timed("compiling", *self.compiler, "-c", output, "-o", objects)
        if outcome.status == 0:
            return [objects]

        blamed = blame(cases, outcome.printed, source)
        if len(cases) == 1 and not blamed:
            blamed = {cases[0].name: f"status {outcome.status}: {outcome.printed}"}
        if not blamed:
            first, second = split(cases, outcome.printed)
            return self.build(first, options, f"{stem}0") + self.build(second, options, f"{stem}1")
        for case in cases:
            if case.name in blamed:
                self.fail(case, options, blamed[case.name])
        return self.build(self.surviving(cases), options, stem)

    def surviving(self, cases: Sequence[Case]) -> list[Case]:
        return [case for case in cases if case.name not in self.failed]

    def check(self, cases: Sequence[Case], configurations: list[list[str]]) -> None:
        """A case that fails is left out of later configurations."""
        expected, program = self.work / "expected.o", self.work / "program"
        compiled: list[Case] = []
        for options in configurations:
            objects = self.build(self.surviving(cases), options, "batch")
            cases = self.surviving(cases)
            if not cases:
                return
            if cases != compiled:
                lines = primal_code(cases) + oracle_code(cases) + main_code(cases)
                source = write(self.work / "expected.cpp", lines)
                must_succeed(*self.compiler, "-O0", "-c", source, "-o", expected)
                compiled = cases
            must_succeed(*self.compiler, *objects, expected, self.work / "oracle.o", "-o", program)
            printed = self.timed("running", program).printed
            verdicts = dict(re.findall(r"^(p\d+_\w+) (.*)", printed, re.MULTILINE))
            for case in cases:
                verdict = verdicts.get(case.name, "printed nothing")
                if verdict in ("passed", "undecided"):
                    self.verdicts[verdict] += 1
                else:
                    self.fail(case, options, verdict)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("end", type=int, help="one past the last seed")
    parser.add_argument("--adjoin", type=Path, default=ROOT / "build/bin/adjoin")
    parser.add_argument("--work", type=Path, default=ROOT / "build/random", help="for all files")
    parser.add_argument(
        "--modes", nargs="+", choices=MODES, default=list(MODES), metavar="MODE", help="%(choices)s"
    )
    parser.add_argument("--modes-per-program", type=int, default=1, help="default: %(default)s")
    parser.add_argument("--all-modes", action="store_true", help="give each program every mode")
    parser.add_argument("--batch", type=int, default=160, help="programs in each source file")
    parser.add_argument("--compiler", default=DEFAULT_COMPILER, help="default: %(default)s")
    arguments = parser.parse_args()
    if not 0 <= arguments.first < arguments.end:
        parser.error("the seeds must satisfy 0 <= first < end")
    if min(arguments.batch, arguments.modes_per_program) < 1:
        parser.error("--batch and --modes-per-program must be positive")
    if not arguments.adjoin.is_file():
        parser.error(f"no such file: {arguments.adjoin}")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    start = time.monotonic()
    compiler = shlex.split(arguments.compiler)
    runner = Runner(arguments.adjoin.absolute(), compiler, arguments.work.resolve())
    allowed = list(dict.fromkeys(arguments.modes))
    count = len(allowed) if arguments.all_modes else arguments.modes_per_program
    passes = optional_passes()

    for first in range(arguments.first, arguments.end, arguments.batch):
        seeds = range(first, min(first + arguments.batch, arguments.end))
        cases = [
            Case(seed, mode, make_chain(seed, f"p{seed}", mode))
            for seed in seeds
            for mode in choose_modes(seed, allowed, count)
        ]
        skipped = passes[first // arguments.batch % len(passes)]
        others = ["all", skipped] if first < FIRST_SEED else ["weigh_lanes"]
        runner.check(cases, [[], *([f"--disable={name}"] for name in others)])
        elapsed = time.monotonic() - start
        print(f"to seed {seeds[-1]}: {len(runner.failed)} failed, {elapsed:.0f} s", flush=True)

    passed, undecided = runner.verdicts["passed"], runner.verdicts["undecided"]
    print(f"{passed} passed, {undecided} too ill-conditioned to judge, {len(runner.failed)} failed")
    print(", ".join(f"{seconds:.0f} s {step}" for step, seconds in runner.seconds.items()))
    return 1 if runner.failed or passed == 0 else 0


if __name__ == "__main__":
    sys.exit(main())
