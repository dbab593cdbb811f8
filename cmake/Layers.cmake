# Each source folder is one library. It sees the headers of the libraries that it USES and of no others, through a
# tree of links in the build folder: an include that breaks the layering does not compile.
function(gpugate_layer name folder)
  cmake_parse_arguments(PARSE_ARGV 2 layer "" "" "USES;NEEDS;GENERATED")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${folder}/*.cpp")
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  set(headers "${PROJECT_BINARY_DIR}/include/${name}")
  get_filename_component(parent "${headers}/${folder}" DIRECTORY)
  file(MAKE_DIRECTORY "${parent}")
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${headers}/${folder}" SYMBOLIC)

  add_library(${name} STATIC ${sources} ${layer_GENERATED})
  target_include_directories(${name} PUBLIC "${headers}")
  target_link_libraries(${name} PUBLIC ${layer_USES} PRIVATE ${layer_NEEDS})
endfunction()
