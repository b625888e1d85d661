"""Packs the GPU bundle and configures it. Building it would repeat minutes of this build."""

import os
import re
import sys
from pathlib import Path

from support import BUILD, ROOT, FolderTest

SCRIPT = ROOT / "scripts/gpu-bundle"
STAGES = ["kernels", "sanitizer", "timings", "tensors", "networks"]


def cached(name: str) -> Path:
    cache = (BUILD / "CMakeCache.txt").read_text(encoding="utf-8")
    return Path(re.findall(rf"^{name}:\w+=(.*)", cache, re.MULTILINE)[0])


class Bundle(FolderTest):
    def make_wheel(self) -> Path:
        """Lays cuDNN out as pip does, without libcudnn.so."""
        wheel = self.folder / "site/nvidia/cudnn"
        for folder in ["include", "lib"]:
            (wheel / folder).mkdir(parents=True)
        for header in cached("ADJOIN_CUDNN_INCLUDE_DIR").glob("cudnn*.h"):
            (wheel / "include" / header.name).symlink_to(header)
        (wheel / "lib/libcudnn.so.9").symlink_to(cached("ADJOIN_CUDNN_LIBRARY"))
        return wheel

    def test_configures_with_clang_and_a_wheel_and_needs_nothing_else(self) -> None:
        self.execute(sys.executable, SCRIPT, "--build", BUILD, "-o", "bundle.tar.gz")
        self.execute("tar", "xf", "bundle.tar.gz")
        generated = list((self.folder / "adjoin-gpu/generated").rglob("*.c*"))
        self.assertTrue(generated)
        for path in generated:
            source = re.findall(r'#include "(.*)"', path.read_text(encoding="utf-8"))[0]
            self.assertTrue((path.parent / source).resolve().is_relative_to(self.folder), source)
            self.assertTrue((path.parent / source).exists(), source)

        wheel = self.make_wheel()
        nvcc = Path(os.environ.get("ADJOIN_NVCC", "/usr/local/cuda/bin/nvcc"))
        self.execute(
            "cmake",
            "-Sadjoin-gpu",
            "-Bbuild",
            "-GNinja",
            "-DCMAKE_CXX_COMPILER=clang++-22",
            f"-DCUDAToolkit_ROOT={nvcc.parent.parent}",
            f"-DCUDNN_ROOT={wheel}",
            "-DADJOIN_COMPUTE_SANITIZER=/bin/true",
        )
        commands = self.execute("ninja", "-Cbuild", "-tcommands", *(f"{s}_stage" for s in STAGES))
        self.assertIn(f"{wheel}/lib/libcudnn.so.9", commands)
        self.assertIn("-o tests/kernels/kernels_cuda_tests", commands)
        self.assertIn("-o tests/tensor/tensor_cuda_tests", commands)
        self.assertIn("-o lenet_penalty ", commands)
        self.assertIn("-o fno ", commands)
        programs = [path.stem for path in (ROOT / "tests/gpu").glob("*.cu")]
        for name in [*programs, "ocean_cuda", "kernel_gradients"]:
            self.assertRegex(commands, rf"nvcc .* -c \S+/generated/{name}/\S+\.cu ")
        for label, names in {
            "kernels": [*(f"gpu.{name}" for name in programs), "samples.ocean-nonlinear.cuda"],
            "sanitizer": [f"racecheck.{name}" for name in [*programs, "ocean_cuda"]],
            "timings": ["kernel_gradients"],
            "cuda": ["samples.fno.cuda", "samples.lenet_penalty-balanced.cuda"],
            "networks": ["networks"],
        }.items():
            tests = self.execute("ctest", "--test-dir", "build", "-N", "-L", f"^{label}$")
            for name in names:
                self.assertIn(f": {name}\n", tests)
        for outside in [f"{ROOT}/", "openblas", "fftw", "bin/adjoin"]:
            self.assertNotIn(outside, commands)

    def test_refuses_a_build_that_has_not_run(self) -> None:
        printed = self.execute(sys.executable, SCRIPT, "--build", "missing", status=1)
        self.assertIn("missing is not a build directory", printed)

        self.write("build/CMakeFiles/TargetDirectories.txt", "CMakeFiles/cases.dir\n")
        self.write("build/tests/kernels/cases.adjoin/model.adjoin.cpp.cmake", "")
        printed = self.execute(sys.executable, SCRIPT, "--build", "build", status=1)
        self.assertIn("model.adjoin.cpp has not been generated", printed)

    def test_refuses_an_unknown_stage(self) -> None:
        printed = self.execute(ROOT / "tests/cuda/bundle/run", "kernel", status=2)
        self.assertIn("'kernel' is not a stage", printed)
