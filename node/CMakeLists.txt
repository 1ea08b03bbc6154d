# What yhd and its supervisors share.
yh_library(node_common SOURCES *.c PROTOS node.proto USES wire)

yh_library(node SOURCES daemon/*.c USES node_common conf fanout)

# A program of its own, so that it starts with none of yhd's memory and none of its keys.
file(GLOB supervisor_sources CONFIGURE_DEPENDS supervisor/*.c)
add_executable(yhstepd ${supervisor_sources})
target_link_libraries(yhstepd node_common fanout pmi)
