# `cpack` makes a tarball that can be unpacked anywhere, and a Debian package.
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME adjoin)
set(CPACK_PACKAGE_CONTACT "The Adjoin project")
set(CPACK_PACKAGE_VENDOR "${CPACK_PACKAGE_CONTACT}")
set(CPACK_PACKAGE_DESCRIPTION
  "Adjoin writes forward and reverse derivatives of C++ and CUDA functions as source.")
set(CPACK_PACKAGE_FILE_NAME "adjoin-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# Adjoin reads Clang's own headers and those of the C++ library.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libclang-cpp22, libllvm22, libclang-common-22-dev, g++")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, pkgconf, libomp-22-dev, libopenblas-dev, libfftw3-dev")
include(CPack)
