"""A CMake project whose derivatives reach into other sources and another target."""

import re

from support import BUILD, FolderTest

PROJECT = {
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.25)
project(User LANGUAGES CXX)
find_package(Adjoin REQUIRED)
add_subdirectory("third party")
add_executable(train main.cpp model.cpp "my layer.cpp" log.cpp)
target_link_libraries(train Vendor::vendor)
adjoin_differentiate(train SOURCES main.cpp model.cpp WITH Vendor::vendor)
set(GAIN 3 CACHE STRING "")
set_source_files_properties("my layer.cpp" PROPERTIES COMPILE_DEFINITIONS GAIN=${GAIN})
""",
    "third party/CMakeLists.txt": """\
add_library(vendor vendor.cpp)
add_library(Vendor::vendor ALIAS vendor)
target_compile_definitions(vendor PRIVATE GAIN=7)
target_include_directories(vendor PUBLIC .)
""",
    "third party/vendor.h": "double price(double rate);\n",
    "third party/vendor.cpp": "double price(double rate) { return GAIN * rate * rate; }\n",
    "model.h": """\
#include <adjoin/adjoin.h>
double model(double x);
ADJOIN_GRADIENT(model, x)
double model_grad(double x, double& dx);
""",
    "model.cpp": """\
#include "model.h"
double layer(double x);
void log_value(double x);
static int calls = 0;  // So only this source's output can define the derivative.
double model(double x) {
  log_value(x);
  return ++calls * layer(x);
}
""",
    "my layer.cpp": "double layer(double x) { return GAIN * x; }\n",
    "log.cpp": "void log_value(double) {}\n",
    "main.cpp": """\
#include <cstdio>
#include "model.h"
#include "vendor.h"
ADJOIN_GRADIENT(price, rate)
double price_grad(double rate, double& d_rate);
int main() {
  double dx = 0, d_rate = 0;
  model_grad(1, dx);
  price_grad(1, d_rate);
  std::printf("%g %g\\n", dx, d_rate);
}
""",
}


class ManySources(FolderTest):
    def build(self, regenerated: set[str], slopes: str) -> None:
        printed = self.execute("cmake", "--build", "my build")
        self.assertEqual(set(re.findall(r"Differentiating (\S+)", printed)), regenerated)
        self.assertEqual(self.execute("my build/train"), slopes + "\n")

    def test_an_edit_regenerates_what_depends_on_it(self) -> None:
        for name, text in PROJECT.items():
            self.write(f"my project/{name}", text)
        self.execute(
            "cmake", "-Smy project", "-Bmy build", "-GNinja", f"-DCMAKE_PREFIX_PATH={BUILD}"
        )
        self.build({"main.cpp", "model.cpp"}, "3 14")

        self.write("my project/log.cpp", "void log_value(double) {}  // Edited.\n")
        self.build(set(), "3 14")
        self.write("my project/my layer.cpp", "double layer(double x) { return GAIN * x * x; }\n")
        self.build({"model.cpp"}, "6 14")
        self.write("my project/third party/vendor.cpp", "double price(double r) { return r; }\n")
        self.build({"main.cpp"}, "6 1")
        self.execute("cmake", "my build", "-DGAIN=5")
        self.build({"main.cpp", "model.cpp"}, "10 1")
