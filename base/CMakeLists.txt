yh_library(base SOURCES *.c io/*.c set/*.c text/*.c USES ${URING_LIBRARY} Threads::Threads)
