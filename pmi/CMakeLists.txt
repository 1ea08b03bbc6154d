yh_library(pmi SOURCES *.c USES base)

# The libraries that tasks link. They use nothing but libc, and export only their headers' functions.
add_library(pmi_client OBJECT client/alone.c client/channel.c client/session.c)
foreach(name pmi pmi2)
  add_library(lib${name} SHARED client/lib${name}.c)
  target_link_libraries(lib${name} PRIVATE pmi_client)
  set_target_properties(lib${name} PROPERTIES
    OUTPUT_NAME ${name} SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  configure_file(client/slurm/${name}.h ${PROJECT_BINARY_DIR}/include/slurm/${name}.h COPYONLY)
endforeach()
