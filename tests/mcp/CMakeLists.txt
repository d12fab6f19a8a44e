add_module_tests(lookdev_mcp session_test_support)
target_compile_definitions(test_mcp_manual PRIVATE DOCS_FOLDER="${PROJECT_SOURCE_DIR}/docs")

# From pip, since conda-forge has only version 1, which lacks the stateless protocol.
add_test(NAME mcp_official_client COMMAND ${PROJECT_SOURCE_DIR}/tests/with_package ${CMAKE_CURRENT_BINARY_DIR}/venv mcp==2.4.1
                                          ${CMAKE_CURRENT_SOURCE_DIR}/official_client.py $<TARGET_FILE:lookdev_cli>)
