add_module_tests(lookdev_mcp session_test_support)
target_compile_definitions(test_mcp_manual PRIVATE DOCS_FOLDER="${PROJECT_SOURCE_DIR}/docs")

add_test(NAME mcp_official_client COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with_official_client ${CMAKE_CURRENT_BINARY_DIR}/venv
                                          ${CMAKE_CURRENT_SOURCE_DIR}/official_client.py $<TARGET_FILE:lookdev_cli>)
