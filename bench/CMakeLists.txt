# The programs that bench/run starts. Each is one file, and uses nothing of yhrm's.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench/bin)
find_library(PMI2_LIBRARY pmi2 REQUIRED)

foreach(helper exchange lines spawn stopwatch)
  add_executable(bench_${helper} helpers/${helper}.c)
  set_target_properties(bench_${helper} PROPERTIES OUTPUT_NAME ${helper})
endforeach()
target_link_libraries(bench_exchange ${PMI2_LIBRARY})
