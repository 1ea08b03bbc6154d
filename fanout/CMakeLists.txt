yh_library(fanout SOURCES *.c bcast/*.c tree/*.c verbs/*.c USES wire)
