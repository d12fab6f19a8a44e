# Installs the programs, and makes the installed tree stand alone. The C library's own rules are in src/api.
install(TARGETS lookdev_cli lookdev_viewer_program RUNTIME DESTINATION bin)
install(FILES LICENSE README.md CHANGELOG.md DESTINATION share/doc/lookdev)
install(DIRECTORY docs DESTINATION share/doc/lookdev)
install(SCRIPT ${CMAKE_CURRENT_LIST_DIR}/install_manual.cmake)
install(DIRECTORY bench DESTINATION share/lookdev USE_SOURCE_PERMISSIONS PATTERN scenes EXCLUDE)

cmake_path(GET CMAKE_C_COMPILER PARENT_PATH compiler_folder)
install(CODE "execute_process(COMMAND [[${PROJECT_SOURCE_DIR}/tools/bundle]] \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}\"
                                      [[${compiler_folder}/..]] COMMAND_ERROR_IS_FATAL ANY)")
