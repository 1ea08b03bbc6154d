find_library(CMOCKA_LIBRARY cmocka REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# unit/FOLDER/test_X.c becomes the test FOLDER_X. It links FOLDER's library and the other files
# of unit/FOLDER, which hold what its tests share.
file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} unit/*/test_*.c)
foreach(test ${tests})
  string(REGEX MATCH "unit/(.*)/test_(.*)\\.c" matched ${test})
  set(folder ${CMAKE_MATCH_1})
  set(name ${folder}_${CMAKE_MATCH_2})
  file(GLOB shared CONFIGURE_DEPENDS unit/${folder}/*.c)
  list(FILTER shared EXCLUDE REGEX "/test_[^/]*$")
  add_executable(${name} ${test} ${shared})
  target_link_libraries(${name} ${folder} ${CMOCKA_LIBRARY})
  add_test(NAME ${name} COMMAND ${name})
endforeach()
target_compile_definitions(wire_samples PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")

add_executable(ask_all helpers/ask_all.c)
target_link_libraries(ask_all cli)

# fuzz/fuzz_X.c, with the inputs of fuzz/seeds/X. Without libFuzzer, replay.c drives it.
file(GLOB targets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} fuzz/fuzz_*.c)
foreach(target ${targets})
  string(REGEX REPLACE "fuzz/fuzz_(.*)\\.c" "\\1" name ${target})
  add_executable(fuzz_${name} ${target})
  target_link_libraries(fuzz_${name} sim pmi)
  if(YH_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(fuzz_${name} PRIVATE fuzz/replay.c)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeds/${name})
  endif()
endforeach()
