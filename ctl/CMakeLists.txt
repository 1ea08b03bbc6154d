yh_library(ctl
  SOURCES *.c core/*.c core/*/*.c daemon/*.c daemon/*/*.c sched/*.c store/*.c tuning/*.c
  PROTOS store/records.proto
  USES conf wire fanout ${SQLITE_LIBRARY})
