yh_library(pmi SOURCES *.c USES base)
