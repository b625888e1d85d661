"""A new project builds from each of CPack's archives, unpacked outside the checkout."""

import shutil
import unittest

from support import BUILD, CHECK_SQUARE, SQUARE, FolderTest

PROJECT = """\
cmake_minimum_required(VERSION 3.25)
project(New CXX)
find_package(Adjoin REQUIRED)
add_executable(program model.cpp)
adjoin_differentiate(program SOURCES model.cpp)
"""


class Archives(FolderTest):
    def pack(self, generator: str, pattern: str) -> str:
        config = BUILD / "CPackConfig.cmake"
        self.execute("cpack", "--config", config, "-G", generator, "-B", self.folder / "packed")
        (archive,) = (self.folder / "packed").glob(pattern)
        return str(archive)

    def use(self, pattern: str) -> None:
        (prefix,) = self.folder.glob(pattern)
        shutil.rmtree(self.folder / "packed")
        self.write("project/CMakeLists.txt", PROJECT)
        self.write("project/model.cpp", SQUARE + CHECK_SQUARE)
        self.execute("cmake", "-S", "project", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
        self.assertIn(f"{prefix}/bin/adjoin", self.execute("cmake", "--build", "build", "-v"))
        self.execute("build/program")

    def test_tarball(self) -> None:
        self.execute("tar", "-xf", self.pack("TGZ", "*.tar.gz"))
        self.use("adjoin-*")

    @unittest.skipUnless(shutil.which("dpkg-deb"), "needs dpkg")
    def test_debian_package(self) -> None:
        package = self.pack("DEB", "*.deb")
        needed = self.execute("dpkg-deb", "--field", package, "Depends").strip().split(", ")
        self.execute("dpkg-query", "--show", *needed)
        self.execute("dpkg-deb", "--extract", package, "root")
        self.use("root/usr")
