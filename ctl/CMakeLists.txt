# What yhctld, yhdbd and yhacctmgr share. It names no database.
yh_library(acct SOURCES acct/*.c acct/*/*.c USES conf wire)

yh_library(ctl
  SOURCES *.c core/*.c core/*/*.c daemon/*.c daemon/*/*.c sched/*.c sched/*/*.c store/*.c tuning/*.c
  PROTOS store/records.proto
  USES acct conf wire fanout m ${SQLITE_LIBRARY} PkgConfig::LUA)

yh_library(dbd SOURCES dbd/*.c USES ctl PkgConfig::MARIADB)
