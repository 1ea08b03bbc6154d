# The programs that bench/run starts. A helper is one file, and uses nothing of yhrm's.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench/bin)
find_library(PMI2_LIBRARY pmi2 REQUIRED)

foreach(helper exchange lines pour spawn stopwatch)
  add_executable(bench_${helper} helpers/${helper}.c)
  set_target_properties(bench_${helper} PROPERTIES OUTPUT_NAME ${helper})
endforeach()
target_link_libraries(bench_exchange ${PMI2_LIBRARY})

# The simulation is the real tree code. A unit test runs it too, at smaller sizes.
add_library(simulation STATIC simulation/launch.c simulation/request.c)
target_link_libraries(simulation fanout)
target_link_libraries(fanout_scale simulation)
add_executable(bench_scale simulation/main.c)
set_target_properties(bench_scale PROPERTIES OUTPUT_NAME scale)
target_link_libraries(bench_scale simulation)

# This fills a queue through yhbatch's own code.
add_executable(bench_fill fill.c)
set_target_properties(bench_fill PROPERTIES OUTPUT_NAME fill)
target_link_libraries(bench_fill cli)

# This writes a long history, as archives.
add_executable(bench_annals annals.c)
set_target_properties(bench_annals PROPERTIES OUTPUT_NAME annals)
target_link_libraries(bench_annals wire)

# This has the controller's core inside.
add_executable(bench_pass pass.c)
set_target_properties(bench_pass PROPERTIES OUTPUT_NAME pass)
target_link_libraries(bench_pass sim)

# One more, by each MPI's own compiler.
foreach(mpi mpich openmpi)
  set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/world-${mpi})
  add_custom_command(
    OUTPUT ${program}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
    COMMAND mpicc.${mpi} -O2 -o ${program} ${CMAKE_CURRENT_SOURCE_DIR}/mpi/world.c
    DEPENDS mpi/world.c)
  add_custom_target(bench_world_${mpi} ALL DEPENDS ${program})
endforeach()
