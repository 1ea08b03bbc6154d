# Third-party libraries. Those that every command needs are linked from their static archives
# where these exist: loading each as a shared object would add 0.1-0.2 ms to every start.
find_package(Threads REQUIRED)
find_library(URING_LIBRARY NAMES liburing.a uring REQUIRED)
find_library(SODIUM_LIBRARY NAMES libsodium.a sodium REQUIRED)
find_library(MUNGE_LIBRARY NAMES libmunge.a munge REQUIRED)
find_library(PROTOBUF_C_LIBRARY NAMES libprotobuf-c.a protobuf-c REQUIRED)
find_library(JANSSON_LIBRARY NAMES libjansson.a jansson REQUIRED)
find_library(SQLITE_LIBRARY sqlite3 REQUIRED)
find_library(HWLOC_LIBRARY hwloc REQUIRED)
find_library(JEMALLOC_LIBRARY jemalloc REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(PMIX REQUIRED IMPORTED_TARGET pmix>=4.2)
find_program(PROTOC_C protoc-c REQUIRED)
