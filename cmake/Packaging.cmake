include(GNUInstallDirs)

# Under this name, kubectl finds the binary as a plugin.
file(CREATE_LINK gpugate "${PROJECT_BINARY_DIR}/kubectl-gpugate" SYMBOLIC)
install(TARGETS gpugate)
install(FILES "${PROJECT_BINARY_DIR}/kubectl-gpugate" TYPE BIN)

# The plugin of a release, for any Linux. The layers are named as files, or they would bring their shared libraries.
add_executable(static-plugin EXCLUDE_FROM_ALL cli/plugin/main.cpp)
set(archives ${GPUGATE_LAYERS})
list(REMOVE_ITEM archives serve server)
add_dependencies(static-plugin ${archives})
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")
target_include_directories(static-plugin PRIVATE "$<TARGET_PROPERTY:cli,INTERFACE_INCLUDE_DIRECTORIES>")
target_compile_definitions(static-plugin PRIVATE "$<TARGET_PROPERTY:cli,INTERFACE_COMPILE_DEFINITIONS>")
target_link_libraries(static-plugin PRIVATE ${archives} -lboost_url -lyaml-cpp -lssl -lcrypto)
target_link_options(static-plugin PRIVATE -static-pie)
# For the list of what is linked.
foreach(program IN ITEMS gpugate static-plugin)
  target_link_options(${program} PRIVATE "LINKER:--dependency-file=${program}.linked")
endforeach()

set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME "gpugate-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
include(CPack)
