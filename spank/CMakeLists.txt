yh_library(spank SOURCES *.c USES wire)
configure_file(include/slurm/spank.h ${PROJECT_BINARY_DIR}/include/slurm/spank.h COPYONLY)

# Plugins call into the program that loads them, which has no use of its own for some of that.
function(yh_load_plugins program)
  target_link_libraries(${program} spank)
  target_link_options(${program} PRIVATE
    LINKER:--dynamic-list=${PROJECT_SOURCE_DIR}/spank/exports,--undefined=spank_get_item)
endfunction()
