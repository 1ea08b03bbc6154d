yh_library(launch SOURCES *.c step/*.c USES conf fanout)
