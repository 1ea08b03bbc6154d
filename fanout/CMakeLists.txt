yh_library(fanout SOURCES *.c tree/*.c USES wire)
