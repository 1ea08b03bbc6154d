yh_library(launch SOURCES *.c bcast/*.c step/*.c USES conf fanout spank)
