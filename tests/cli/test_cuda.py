"""CUDA input: how it is recognised, where the toolkit comes from, and nvcc's flags."""

import json
import shutil
import unittest
from pathlib import Path

from support import BUILD, SQUARE, FolderTest

NVCC = shutil.which("nvcc")
KERNEL = """\
__global__ void fill(float* x) { x[threadIdx.x] = 1; }
void launch(float* x) { fill<<<1, 32>>>(x); }
"""
ONLY_IN_NVCC = """\
#include <adjoin/adjoin.h>
#if !defined(__NVCC__) || __CUDACC_VER_MAJOR__ < 12
#error
#endif
__device__ void on_device(const float* x, float* y) {
  static_assert(sizeof(pow(x[0], 2)) == sizeof(double));
  __stcg(y, __tanhf(__ldca(x)) + pow(x[0], 3) + fmax(x[0], 0) + fma(x[0], x[0], 2));
}
ADJOIN_REVERSE(on_device, x, y)
__device__ void on_device_reverse(const float* x, float* dx, float* y, float* dy);

double on_host(double x) { return min(x, 9.0f) * max(1, 2U) + rsqrt(x); }
ADJOIN_GRADIENT(on_host, x)
double on_host_grad(double x, double& dx);

int main() {
  double dx = 0;
  return on_host_grad(4, dx) == 8.5 && dx == 2 - 1.0 / 16 ? 0 : 1;
}
"""


class WithoutToolkit(FolderTest):
    def test_a_wrong_path_is_named(self) -> None:
        self.write("in.cu", SQUARE)
        printed = self.adjoin("in.cu", "-o", "out.cu", "--", "--cuda-path=nowhere", status=1)
        self.assertIn("--cuda-path=nowhere is not a CUDA toolkit", printed)

    @unittest.skipIf(Path("/usr/local/cuda").exists(), "a toolkit is in the default place")
    def test_says_how_to_name_one(self) -> None:
        self.write("in.cu", SQUARE)
        self.environment = {"PATH": str(self.folder)}
        self.assertIn("set CUDA_HOME", self.adjoin("in.cu", "-o", "out.cu", status=1))

    def test_the_language_can_be_overruled(self) -> None:
        self.write("in.cu", "#ifdef __CUDACC__\n#error\n#endif\n" + SQUARE)
        self.adjoin("in.cu", "-o", "out.cu", "--", "-x", "c++", "--cuda-path=nowhere")

    def test_order_of_search(self) -> None:
        # Clang's CUDA headers start with cuda.h, so each mock toolkit stops the parse at once.
        for name in ["flag", "command", "home", "path", "root", "program"]:
            self.write(f"{name}/include/cuda.h", f"#include <toolkit_{name}>\n")
            self.write(f"{name}/include/cuda_runtime.h", "")
            self.write(f"{name}/bin/nvcc", "").chmod(0o755)
        self.write("in.cu", "")
        command = {"directory": str(self.folder), "file": "in.cu", "command": "command/bin/nvcc"}
        self.write("compile_commands.json", json.dumps([command]))
        variables = {"CUDA_HOME": "home", "CUDA_PATH": "path", "CUDAToolkit_ROOT": "root"}
        self.environment = {"PATH": str(self.folder / "program/bin"), **variables}

        def expect(name: str, *arguments: str) -> None:
            printed = self.adjoin("in.cu", "-o", "out.cu", *arguments, status=1)
            self.assertIn(f"'toolkit_{name}' file not found", printed)

        expect("flag", "-p", ".", "--", "--cuda-path=flag")
        expect("command", "-p", ".")
        for variable, name in variables.items():
            expect(name)
            self.environment[variable] = "not a toolkit"
        expect("program")

    def test_bad_flags(self) -> None:
        self.write("in.cu", SQUARE)
        self.write("loop.rsp", "--options-file loop.rsp")
        for flag, message in [
            ("-gencode", "the flag '-gencode' needs a value"),
            ("--options-file=missing.rsp", "cannot read the options file 'missing.rsp'"),
            ("--options-file=loop.rsp", "the options file 'loop.rsp' includes itself"),
        ]:
            with self.subTest(flag):
                self.assertIn(message, self.adjoin("in.cu", "-o", "out.cu", "--", flag, status=1))


@unittest.skipUnless(NVCC, "nvcc was not found")
class WithToolkit(FolderTest):
    def check(self, name: str, condition: str, *arguments: str) -> None:
        """Differentiates a file that compiles only if the preprocessor finds `condition` true."""
        # A derivative for the host would have the file read again, with no architecture.
        qualifier = "__device__ " if "__CUDA_ARCH__" in condition else ""
        source = SQUARE.replace("double square", f"{qualifier}double square")
        self.write(name, f"#if !({condition})\n#error\n#endif\n{source}")
        self.assertIn("square_grad", self.adjoin(name, "-o", "-", *arguments))

    def test_language(self) -> None:
        self.check("in.cu", "__CUDA_ARCH__ == 800")
        self.check("in.cpp", "__CUDA_ARCH__ == 750", "--", "-x", "cu", "-arch=sm_75")
        flags = ["-xcuda", "--offload-arch=sm_86,sm_75", "-DPAIR=0,1"]
        self.check("in.cpp", "__CUDA_ARCH__ == 860 && (PAIR)", "--", *flags)

    def test_flags_of_nvcc(self) -> None:
        self.write("a/first.h", "#define FIRST 1\n")
        self.write("b/second.h", "#define SECOND 1\n")
        self.write("more.rsp", '-isystem=b --pre-include first.h,second.h -D"QUOTED=1 + 1"')
        flags = """-forward-unknown-to-host-compiler -gencode arch=compute_75,code=sm_86
            --generate-code=arch=compute_90,code=[compute_90,sm_90] -DA=1,B=2 -D C=3 -Ia --std c++20
            -Xcompiler -DHOST=1,-fPIC,-march=native,-mavx2 -Xcompiler=-fopenmp-simd -ccbin g++
            -Xcompiler=-fopenmp --options-file more.rsp --expt-relaxed-constexpr --extended-lambda
            -rdc=true -dc --use_fast_math -lineinfo -G -g -O3 -m64 -Xptxas -v -Xptxas=-O1 -t 2
            -Xcudafe --diag_suppress=177 -Werror all-warnings -maxrregcount=64 -MD -MF x.d -o x.o
            --default-stream per-thread"""
        condition = """__CUDA_ARCH__ == 900 && A + B + C == 6 && HOST && FIRST && SECOND && \\
            QUOTED == 2 && __cplusplus > 202000 && _OPENMP && __AVX2__ && __CUDACC_RDC__ && \\
            __CUDACC_RELAXED_CONSTEXPR__ && CUDA_API_PER_THREAD_DEFAULT_STREAM"""
        self.check("in.cu", condition, "--", *flags.split())

    def test_a_database_that_lists_only_the_output(self) -> None:
        self.write("build/flags.rsp", "-DLISTED")
        command = f"ccache {NVCC} -gencode arch=compute_86,code=sm_86 --options-file flags.rsp -c"
        entry = {"directory": str(self.folder / "build"), "file": "in.adjoin.cu"}
        self.write("build/compile_commands.json", json.dumps([{**entry, "command": command}]))
        self.check("in.cu", "__CUDA_ARCH__ == 860 && LISTED", "-p", "build")

    def test_cxx_that_nvcc_compiles_stays_cxx(self) -> None:
        self.write("runtime.h", "#include <cuda_runtime.h>\n")
        command = f"{NVCC} -arch sm_80 -include runtime.h -c in.cpp"
        entry = {"directory": str(self.folder), "file": "in.cpp", "command": command}
        self.write("compile_commands.json", json.dumps([entry]))
        self.check("in.cpp", "CUDART_VERSION && !defined(__CUDACC__)", "-p", ".")

    def test_resolves_calls_as_nvcc_does(self) -> None:
        self.write("in.cu", ONLY_IN_NVCC)
        self.adjoin("in.cu", "-o", "out.cu")
        self.execute("nvcc", "--expt-relaxed-constexpr", f"-I{BUILD}/include", "out.cu")
        self.execute("./a.out")
        self.assertIn("__tanhf(", self.read("out.cu"))

    def test_headers_of_the_toolkit(self) -> None:
        headers = """complex vector cooperative_groups.h cuComplex.h cuda_fp16.h cub/cub.cuh
            thrust/device_vector.h"""
        includes = "".join(f"#include <{header}>\n" for header in headers.split())
        host_code = "long double wide(long double x) { return std::sin(x); }\n"
        self.write("in.cu", includes + KERNEL + host_code + SQUARE)
        self.assertIn("square_grad", self.adjoin("in.cu", "-o", "-"))
