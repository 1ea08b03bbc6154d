# What yhd and its supervisors share.
yh_library(node_common
  SOURCES *.c binding/*.c usage/*.c
  PROTOS criu.proto hardware.proto node.proto pmix.proto
  USES wire ebpf)

yh_library(node SOURCES daemon/*.c daemon/*/*.c USES node_common conf fanout)

# A program of its own, so that it starts with none of yhd's memory and none of its keys.
file(GLOB supervisor_sources CONFIGURE_DEPENDS supervisor/*.c supervisor/*/*.c)
add_executable(yhstepd ${supervisor_sources})
target_link_libraries(yhstepd node_common fanout pmi)
yh_load_plugins(yhstepd)

# Only this program loads libpmix, and only steps that speak PMIx start it.
file(GLOB pmix_sources CONFIGURE_DEPENDS pmix/*.c)
add_executable(yhpmixd ${pmix_sources})
target_link_libraries(yhpmixd node_common PkgConfig::PMIX)
add_dependencies(yhstepd yhpmixd)

# Only this program loads hwloc, and yhd runs it once as it starts.
add_executable(yhprobe probe/main.c)
target_link_libraries(yhprobe node_common ${HWLOC_LIBRARY})
add_dependencies(yhstepd yhprobe)

# Runs the site's programs for either daemon, and outlives it.
add_executable(yhhook hook/main.c)
target_link_libraries(yhhook base)

# All that has to do with CRIU, so that yhd itself touches no image.
file(GLOB checkpoint_sources CONFIGURE_DEPENDS checkpoint/*.c)
add_executable(yhckpt ${checkpoint_sources})
target_link_libraries(yhckpt node_common)
add_dependencies(yhstepd yhckpt)

# Runs mount and lctl for the cfs_ commands.
file(GLOB cfs_sources CONFIGURE_DEPENDS cfs/*.c)
add_executable(yhcfs ${cfs_sources})
target_link_libraries(yhcfs wire)
add_dependencies(yhstepd yhcfs)
