# A layer is one library, made of one folder or a few. It sees the headers of the layers that it USES and of no others,
# through a tree of links in the build folder: an include that breaks the layering does not compile.
function(gpugate_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "IN;USES;NEEDS;GENERATED")
  list(TRANSFORM layer_IN APPEND "/*.?pp" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" ${patterns})
  set(headers ${sources})
  list(FILTER headers INCLUDE REGEX "\\.hpp$")
  list(FILTER sources EXCLUDE REGEX "\\.hpp$|/main\\.cpp$")

  set(links "${PROJECT_BINARY_DIR}/include/${name}")
  file(REMOVE_RECURSE "${links}")
  foreach(header IN LISTS headers)
    get_filename_component(folder "${links}/${header}" DIRECTORY)
    file(MAKE_DIRECTORY "${folder}")
    file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${header}" "${links}/${header}" SYMBOLIC)
  endforeach()

  add_library(${name} STATIC ${sources} ${layer_GENERATED})
  target_include_directories(${name} PUBLIC "${links}")
  target_link_libraries(${name} PUBLIC ${layer_USES} PRIVATE ${layer_NEEDS})
  set(GPUGATE_SOURCES ${GPUGATE_SOURCES} ${sources} PARENT_SCOPE)
  set(GPUGATE_LAYERS ${name} ${GPUGATE_LAYERS} PARENT_SCOPE)
endfunction()
