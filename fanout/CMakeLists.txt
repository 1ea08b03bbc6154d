yh_library(fanout SOURCES *.c tree/*.c verbs/*.c USES wire)
