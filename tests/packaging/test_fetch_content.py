"""Builds Adjoin as part of a project that fetches it from a git URL."""

import re
import shutil

from support import BUILD, ROOT, FolderTest

LAYOUT = BUILD.relative_to(ROOT) if BUILD.is_relative_to(ROOT) else "build"
NEEDED = ["cmake", "rules", "runtime", "transpiler"]
SETTINGS = ["CMAKE_BUILD_TYPE", "CMAKE_CXX_COMPILER", "CMAKE_CXX_FLAGS", "ADJOIN_WERROR"]


class FetchContent(FolderTest):
    def publish(self) -> str:
        """Returns the URL of a repository that holds the working tree, committed or not."""
        origin = self.folder / "origin"
        for name in NEEDED:
            shutil.copytree(ROOT / name, origin / name)
        shutil.copy(ROOT / "CMakeLists.txt", origin)
        self.write(f"origin/{LAYOUT}/.keep", "")  # FetchContent needs it to exist after cloning.
        git = ["git", "-C", "origin", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
        self.execute(*git, "init", "--initial-branch=main")
        self.execute(*git, "add", ".")
        self.execute(*git, "commit", "--no-gpg-sign", "--message=Publish")
        return origin.as_uri()

    def test_from_a_git_url(self) -> None:
        # With the settings and layout of `cmake -S . -B build`, ccache spares a second compilation.
        cache = (BUILD / "CMakeCache.txt").read_text(encoding="utf-8")
        settings = re.findall(rf"^(?:{'|'.join(SETTINGS)}):.*", cache, re.MULTILINE)
        shutil.copytree(ROOT / "tests/packaging/project", self.folder / "project")
        self.execute(
            "cmake",
            "-Sproject",
            "-Bbuild",
            f"-DADJOIN_URL={self.publish()}",
            f"-DADJOIN_BINARY_DIR={self.folder / 'build/adjoin' / LAYOUT}",
            *(f"-D{setting}" for setting in settings),
        )
        self.execute("cmake", "--build", "build", "--parallel", "2")
        self.assertEqual(self.execute("build/train"), "30 77 13\n")
