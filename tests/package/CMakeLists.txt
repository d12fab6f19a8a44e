set(flags "")
if(LOOKDEV_SANITIZE)
  set(flags -fsanitize=${LOOKDEV_SANITIZE})
endif()
set(runtime "")
if(LOOKDEV_SANITIZE MATCHES address)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so OUTPUT_VARIABLE runtime
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
add_test(NAME package_wheel COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_wheel ${PROJECT_BINARY_DIR} ${runtime})
add_test(NAME package_install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_install ${PROJECT_BINARY_DIR} ${CMAKE_COMMAND}
                                      ${CMAKE_C_COMPILER} ${flags})
add_test(NAME package_manual COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test_manual $<TARGET_FILE:lookdev_cli>)
