find_library(PAM_LIBRARY pam REQUIRED)
add_library(pam_yhrm MODULE pam_yhrm.c)
target_link_libraries(pam_yhrm base ${PAM_LIBRARY})
target_compile_definitions(pam_yhrm PRIVATE
  YH_PROGRAM_DIRECTORY="${CMAKE_INSTALL_PREFIX}/${YH_PROGRAM_DIRECTORY}")
set_target_properties(pam_yhrm PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_executable(yhadopt yhadopt.c)
target_link_libraries(yhadopt cli node)
