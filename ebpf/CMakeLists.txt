# What yhd and its supervisors need to find and read the programs: system calls, and no libbpf.
yh_library(ebpf SOURCES *.c USES base)

find_program(CLANG clang REQUIRED)
find_program(BPFTOOL bpftool HINTS /usr/sbin REQUIRED)
find_library(BPF_LIBRARY bpf REQUIRED)

set(generated ${PROJECT_BINARY_DIR}/generated/ebpf)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/usage.skel.h
  BYPRODUCTS ${generated}/usage.bpf.o
  COMMAND ${CLANG} -O2 -g -Wall $<$<BOOL:${YH_WERROR}>:-Werror> -target bpf -mcpu=v3
          -I${PROJECT_SOURCE_DIR} -idirafter /usr/include/${CMAKE_LIBRARY_ARCHITECTURE}
          -c ${CMAKE_CURRENT_SOURCE_DIR}/programs/usage.bpf.c -o ${generated}/usage.bpf.o
  COMMAND ${BPFTOOL} gen skeleton ${generated}/usage.bpf.o > ${generated}/usage.skel.h
  DEPENDS programs/usage.bpf.c programs/kernel.h layout.h
  COMMAND_EXPAND_LISTS)
add_executable(yhebpf programs/loader.c ${generated}/usage.skel.h)
target_link_libraries(yhebpf ${BPF_LIBRARY})
