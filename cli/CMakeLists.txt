yh_library(cli
  SOURCES *.c cluster/*.c control/*.c diag/*.c job/*.c options/*.c table/*.c view/*.c
  USES launch conf wire base ${JANSSON_LIBRARY})

# yh_program(NAME [SLURM name] [SHORT name] [USES library...])
# Builds main/NAME.c. Slurm's names have a folder of their own, so that both can be installed.
file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/slurm)
function(yh_program name)
  cmake_parse_arguments(ARG "" "SLURM;SHORT" "USES" ${ARGN})
  add_executable(${name} main/${name}.c)
  target_link_libraries(${name} cli ${ARG_USES})
  if(ARG_SLURM)
    file(CREATE_LINK ../${name} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/slurm/${ARG_SLURM} SYMBOLIC)
  endif()
  if(ARG_SHORT)
    file(CREATE_LINK ${name} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${ARG_SHORT} SYMBOLIC)
  endif()
endfunction()

yh_program(yhrun SLURM srun)
yh_program(yhalloc SLURM salloc)
yh_program(yhattach SLURM sattach)
yh_program(yhbcast SLURM sbcast)
yh_program(yhinfo SLURM sinfo SHORT yhi)
yh_program(yhqueue SLURM squeue SHORT yhq)
yh_program(yhcancel SLURM scancel)
yh_program(yhcontrol SLURM scontrol)
yh_program(yhdiag SLURM sdiag)
yh_program(yhcluster)
yh_program(yhctld SLURM slurmctld USES ctl)
yh_program(yhd SLURM slurmd USES node)

if(TARGET yhstepd)
  add_dependencies(yhd yhstepd)
endif()
# Nothing calls jemalloc by a name of its own, so --as-needed might drop it.
if(NOT YH_SANITIZE)
  target_link_libraries(yhctld -Wl,--push-state,--no-as-needed ${JEMALLOC_LIBRARY} -Wl,--pop-state)
endif()
