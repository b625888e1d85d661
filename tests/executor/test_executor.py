"""The executor passes correct kernels, and reports each kind of fault where it is."""

import os
import re
import subprocess
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

FAULTY = Path(__file__).parent / "scenarios/faulty.cu"
SEEDS = range(1, 4)


def run(*arguments: str, seed: int = 1, races: int = 1) -> subprocess.CompletedProcess[str]:
    environment = {"ADJOIN_EXECUTOR_SEED": str(seed), "ADJOIN_EXECUTOR_RACES": str(races)}
    return subprocess.run(
        [os.environ["ADJOIN_SCENARIOS"], *arguments],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )


def expected_reports() -> dict[str, list[str]]:
    """For each faulty scenario, what its report must hold."""
    reports: dict[str, list[str]] = defaultdict(list)
    for number, line in enumerate(FAULTY.read_text().splitlines(), 1):
        for name, words in re.findall(r"  // (\w+): (.*?)(?=  //|$)", line):
            reports[name] += [words, f"faulty.cu:{number}"]
    return reports


class Executor(unittest.TestCase):
    def test_runs_correct_programs(self) -> None:
        names = set(run().stdout.split()) - {*expected_reports(), "device_memory_on_host"}
        self.assertIn("barriers", names)
        for name in sorted(names):
            for seed in SEEDS:
                with self.subTest(name, seed=seed):
                    result = run(name, seed=seed, races=seed % 2)
                    self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_reports_faults_in_any_order_of_threads(self) -> None:
        for name, phrases in expected_reports().items():
            for seed in SEEDS:
                with self.subTest(name, seed=seed):
                    result = run(name, seed=seed)
                    self.assertEqual(result.returncode, 1, result.stderr)
                    for phrase in phrases:
                        self.assertIn(phrase, result.stderr)

    def test_keeps_the_host_out_of_device_memory(self) -> None:
        result = run("device_memory_on_host")
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("the host touches device memory", result.stderr)

    def test_names_the_kernel(self) -> None:
        self.assertIn("in missing_atomic_kernel(double*)", run("missing_atomic").stderr)

    def test_checks_all_but_races_when_told_to(self) -> None:
        self.assertEqual(run("missing_atomic", races=0).returncode, 0)
        for name in "past_global", "before_shared", "misaligned", "freed_memory":
            with self.subTest(name):
                self.assertIn(expected_reports()[name][0], run(name, races=0).stderr)

    def test_seed_chooses_the_order_of_threads(self) -> None:
        first, again, other = (run("printing", seed=seed).stdout.splitlines() for seed in (1, 1, 2))
        self.assertCountEqual(first, [f"{i}| 0.50|text|{2**40}|%" for i in range(16)] + ["ok"])
        self.assertEqual(first, again)
        self.assertNotEqual(first, other)

    def test_refuses_unknown_ptx(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "ptx.cu")
            source.write_text('__global__ void kernel() {\n  asm volatile("exit;");\n}\n')
            result = subprocess.run(
                [os.environ["ADJOIN_CUDA_CPU"], source, "-o", Path(folder, "ptx")],
                capture_output=True,
                text=True,
                check=False,
            )
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("ptx.cu:2: error: the executor cannot run", result.stderr)
