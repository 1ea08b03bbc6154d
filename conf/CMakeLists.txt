yh_library(conf SOURCES *.c syntax/*.c USES base)
