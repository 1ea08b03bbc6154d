# How a folder declares its libraries and its .proto files.

# yh_library(NAME [SOURCES pattern...] [PROTOS file...] [USES library...])
# A static library of the files that match the patterns, relative to the current folder.
# "wire/control.proto" is then included as "wire/control.pb-c.h".
function(yh_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PROTOS;USES" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_SOURCES})
  set(generated_root ${PROJECT_BINARY_DIR}/generated)
  file(MAKE_DIRECTORY ${generated_root})
  foreach(proto ${ARG_PROTOS})
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/${proto})
    string(REPLACE ".proto" ".pb-c" stem ${generated_root}/${path})
    add_custom_command(
      OUTPUT ${stem}.c ${stem}.h
      COMMAND ${PROTOC_C} --c_out=${generated_root} ${path}
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
      DEPENDS ${proto})
    list(APPEND sources ${stem}.c)
  endforeach()
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARG_USES})
endfunction()
