if(GPUGATE_FUZZ)
  foreach(name IN ITEMS review quantity node)
    add_executable(fuzz_${name} fuzz/${name}.cpp)
    target_link_libraries(fuzz_${name} PRIVATE admission)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    # The fuzzer adds to the first folder that it is given, so the seeds come second.
    set(corpus "${CMAKE_CURRENT_BINARY_DIR}/corpus/${name}")
    file(MAKE_DIRECTORY "${corpus}")
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} -seed=1 -runs=20000 -max_len=8192 -verbosity=0 -print_funcs=0 -print_final_stats=1
                                       "${corpus}" "${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeds/${name}")
  endforeach()
  return()
endif()

# Compiled here too, so that the compiler's warnings and the linter see them.
add_library(fuzz_sources OBJECT fuzz/node.cpp fuzz/quantity.cpp fuzz/review.cpp)
target_link_libraries(fuzz_sources PRIVATE admission)
target_compile_options(fuzz_sources PRIVATE -O0)
set_target_properties(fuzz_sources PROPERTIES UNITY_BUILD OFF)

# clang-tidy looks for its settings above the unity file, which is in the build folder.
configure_file(.clang-tidy .clang-tidy COPYONLY)

find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${unit_sources})
set_source_files_properties(unit/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(unit_tests PRIVATE serve Catch2::Catch2 rapidcheck)
# Optimising the tests themselves would take longer than running them.
target_compile_options(unit_tests PRIVATE -O0)

function(add_pytest name)
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E env "GPUGATE=$<TARGET_FILE:gpugate>"
                                "GPUGATE_BUILD_DIR=${PROJECT_BINARY_DIR}" pytest ${ARGN}
           WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
endfunction()

if(GPUGATE_SANITIZE STREQUAL "thread")
  add_pytest(threads -m threads tests/server tests/e2e)
  return()
endif()
if(GPUGATE_SANITIZE)
  # The long ones reach no code that the others miss.
  add_test(NAME unit COMMAND unit_tests "~[long]")
  add_pytest(threads -m threads tests/server)
  return()
endif()
add_test(NAME unit COMMAND unit_tests)
foreach(folder IN ITEMS cli server chart compat package e2e)
  add_pytest(${folder} tests/${folder})
endforeach()
