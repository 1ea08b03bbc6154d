cmake_minimum_required(VERSION 3.20)
project(yhrm VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
option(YH_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(YH_FUZZ "With clang, YH_SANITIZE and YH_TESTS: link the fuzz targets with libFuzzer" OFF)
option(YH_WERROR "Treat compiler warnings as errors" OFF)
option(YH_TESTS "Build the unit tests and the programs that tests and benchmarks run" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_FLAGS_RELWITHDEBINFO "-O2 -g") # assertions stay in
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include_directories(${PROJECT_SOURCE_DIR})
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/generated)
add_compile_definitions(_GNU_SOURCE YH_VERSION="${PROJECT_VERSION}")
add_compile_options(
  -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wundef
  -fstack-protector-strong -fvisibility=hidden -ffunction-sections -fdata-sections)
add_link_options(-pie LINKER:--gc-sections,--as-needed,-z,relro,-z,now)
include(CheckLinkerFlag)
check_linker_flag(C LINKER:-z,pack-relative-relocs,--fatal-warnings HAVE_PACKED_RELOCATIONS)
if(HAVE_PACKED_RELOCATIONS)
  add_link_options(LINKER:-z,pack-relative-relocs) # fewer pages to fault in at every start
endif()
if(YH_WERROR)
  add_compile_options(-Werror)
endif()
if(YH_SANITIZE)
  set(CMAKE_C_FLAGS_RELWITHDEBINFO "-Og -g1") # which builds in half the time
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
else()
  add_compile_definitions($<$<NOT:$<CONFIG:Debug>>:_FORTIFY_SOURCE=2>)
endif()
if(YH_FUZZ)
  # To clang, the end of an empty array that was never allocated is an overflow.
  add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow)
endif()

include(GNUInstallDirs)
# The programs find each other there. What is on PATH are links to them.
set(YH_PROGRAM_DIRECTORY ${CMAKE_INSTALL_LIBEXECDIR}/yhrm)

include(cmake/libraries.cmake)
include(cmake/targets.cmake)

foreach(folder base conf wire pmi ebpf fanout spank launch node ctl cli api pam packaging)
  add_subdirectory(${folder})
endforeach()
if(YH_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
