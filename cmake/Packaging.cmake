include(GNUInstallDirs)

# Under this name, kubectl finds the binary as a plugin.
file(CREATE_LINK gpugate "${PROJECT_BINARY_DIR}/kubectl-gpugate" SYMBOLIC)
install(TARGETS gpugate)
install(FILES "${PROJECT_BINARY_DIR}/kubectl-gpugate" TYPE BIN)

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME "gpugate-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
include(CPack)
