"""Differentiates CUDA sources with CMake and with pkg-config. Nothing here needs a GPU."""

import re
import shlex
import shutil
import unittest

from support import ADJOIN, BUILD, CHECK_SQUARE, ROOT, SQUARE, FolderTest

NVCC = shutil.which("nvcc")
PROJECT = """\
cmake_minimum_required(VERSION 3.25)
project(User ${LANGUAGES})
find_package(Adjoin REQUIRED)
add_executable(program model.cu plain.cpp)
adjoin_differentiate(program SOURCES model.cu plain.cpp)
target_include_directories(program PRIVATE "my include")
target_compile_definitions(program PRIVATE
  $<$<COMPILE_LANGUAGE:CUDA>:FACTOR=${FACTOR}> $<$<COMPILE_LANGUAGE:CXX>:FACTOR=7>)
target_compile_options(program PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Xcompiler=-Wall,-DFROM_HOST_FLAGS>")
target_compile_features(program PRIVATE cxx_std_${CXX_YEAR})
set_target_properties(program PROPERTIES CUDA_ARCHITECTURES "75-real;86-virtual")
"""
MODEL = """\
#include <adjoin/adjoin.h>
#include <cstdio>
#include "offset.h"
#if defined(__ADJOIN__) && !(__CUDA_ARCH_LIST__ == 860 && defined(FROM_HOST_FLAGS))
#error
#endif
static_assert(__cplusplus / 100 == 2000 + YEAR);

__global__ void fill(double* x) { x[threadIdx.x] = offset; }
double scaled(double x) { return (FACTOR + offset) * x; }
ADJOIN_GRADIENT(scaled, x)
double scaled_grad(double x, double& dx);

double plain_grad(double x, double& dx);
int main() {
  double d_scaled = 0, d_plain = 0;
  scaled_grad(1, d_scaled);
  plain_grad(1, d_plain);
  std::printf("%g %g\\n", d_scaled, d_plain);
}
"""
PLAIN = """\
#include <adjoin/adjoin.h>
#ifdef __CUDACC__
#error
#endif
double plain(double x) { return FACTOR * x; }
ADJOIN_GRADIENT(plain, x)
double plain_grad(double x, double& dx);
"""


class CMake(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.write("CMakeLists.txt", PROJECT)
        self.write("model.cu", MODEL)
        self.write("plain.cpp", PLAIN)
        self.write("my include/offset.h", "constexpr double offset = 10;\n")

    def configure(self, *settings: str, status: int = 0) -> str:
        common = [f"-DCMAKE_PREFIX_PATH={BUILD}", "-DLANGUAGES=CXX;CUDA", "-DFACTOR=3"]
        return self.execute("cmake", "-S.", "-Bbuild", *common, *settings, status=status)

    def build(self) -> set[str]:
        """Returns the sources that Adjoin ran on."""
        return set(re.findall(r"Differentiating (\S+)", self.execute("cmake", "--build", "build")))

    @unittest.skipUnless(NVCC, "nvcc was not found")
    def test_ninja(self) -> None:
        standards = ["-DCXX_YEAR=20", "-DCMAKE_CUDA_STANDARD=17", "-DCMAKE_CUDA_FLAGS=-DYEAR=17"]
        self.configure("-GNinja", *standards)
        self.assertEqual(self.build(), {"model.cu", "plain.cpp"})
        self.assertTrue((self.folder / "build/program.adjoin/model.adjoin.cu").exists())
        self.assertEqual(self.execute("build/program"), "13 7\n")

        self.configure("-DFACTOR=4")
        self.assertEqual(self.build(), {"model.cu"})
        self.assertEqual(self.execute("build/program"), "14 7\n")

    @unittest.skipUnless(NVCC, "nvcc was not found")
    def test_make(self) -> None:
        self.configure("-GUnix Makefiles", "-DCXX_YEAR=17", "-DCMAKE_CUDA_FLAGS=-DYEAR=17")
        self.assertEqual(self.build(), {"model.cu", "plain.cpp"})
        self.assertEqual(self.execute("build/program"), "13 7\n")

    def test_the_language_must_be_enabled(self) -> None:
        printed = self.configure("-GNinja", "-DCXX_YEAR=17", "-DLANGUAGES=CXX", status=1)
        self.assertIn("enable_language(CUDA)", printed)


@unittest.skipUnless(NVCC, "nvcc was not found")
class Nvcc(FolderTest):
    def test_pkg_config_without_the_tensor_back_end(self) -> None:
        parts = ["BUILD_TESTS", "BUILD_SAMPLES", "BUILD_BENCHMARKS", "CUDA"]
        self.execute("cmake", f"-S{ROOT}", "-Bbare", *(f"-DADJOIN_{part}=OFF" for part in parts))
        self.environment["PKG_CONFIG_PATH"] = str(self.folder / "bare/lib/pkgconfig")
        flags = shlex.split(self.execute("pkg-config", "--cflags", "--libs", "adjoin-cuda"))
        self.write("in.cu", SQUARE + CHECK_SQUARE)
        self.execute(ADJOIN, "in.cu", "-o", "in.adjoin.cu", "--", *flags)
        self.execute("nvcc", "in.adjoin.cu", *flags, "-o", "program")
        self.execute("./program")

    def test_helpers_compile_as_device_code(self) -> None:
        source = ROOT / "tests/packaging/device_helpers.cu"
        printed = self.execute("nvcc", "--ptx", source, f"-I{BUILD}/include")
        self.assertEqual(printed, "")
