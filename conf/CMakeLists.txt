yh_library(conf SOURCES *.c */*.c USES base)
set_source_files_properties(plugstack.c PROPERTIES
  COMPILE_DEFINITIONS YH_PLUGIN_DIRECTORY="${CMAKE_INSTALL_PREFIX}/lib/yhrm/plugins")
