# It takes what it needs from the commands' archives. Those of third parties are not fit for a
# shared object, so it names its own.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(libyhrm SHARED ${sources})
set(archives cli launch spank fanout conf wire base)
add_dependencies(libyhrm ${archives})
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")
target_link_libraries(libyhrm PRIVATE ${archives} uring sodium munge protobuf-c jansson m)
target_link_options(libyhrm PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(libyhrm PROPERTIES
  OUTPUT_NAME yhrm SOVERSION 0 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
configure_file(include/yhrm.h ${PROJECT_BINARY_DIR}/include/yhrm.h COPYONLY)
file(RELATIVE_PATH YH_PC_TO_PREFIX ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(yhrm.pc.in yhrm.pc @ONLY)

# The Perl module. Perl's own headers and what xsubpp writes would not pass our warnings.
find_package(Perl REQUIRED)
execute_process(COMMAND_ERROR_IS_FATAL ANY OUTPUT_VARIABLE perl_headers
  COMMAND ${PERL_EXECUTABLE} -MConfig -e [[print "$Config{archlibexp}/CORE"]])
add_custom_command(OUTPUT YHRM.c DEPENDS perl/YHRM.xs
  COMMAND xsubpp -noprototypes -output YHRM.c ${CMAKE_CURRENT_SOURCE_DIR}/perl/YHRM.xs)
add_library(perl_module MODULE ${CMAKE_CURRENT_BINARY_DIR}/YHRM.c)
target_include_directories(perl_module SYSTEM PRIVATE ${perl_headers})
target_compile_options(perl_module PRIVATE -w -fvisibility=default -fno-strict-aliasing -fwrapv)
target_link_libraries(perl_module libyhrm)
set_target_properties(perl_module PROPERTIES PREFIX "" OUTPUT_NAME YHRM
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/perl/auto/YHRM)
configure_file(perl/YHRM.pm ${PROJECT_BINARY_DIR}/lib/perl/YHRM.pm COPYONLY)
