add_module_tests(lookdev_mcp session_test_support)
target_compile_definitions(test_mcp_manual PRIVATE DOCS_FOLDER="${PROJECT_SOURCE_DIR}/docs")

# The official client is no dependency of ours: name a Python that has the package `mcp` to run this.
set(LOOKDEV_MCP_PYTHON "" CACHE FILEPATH "A Python with the official MCP client")
if(LOOKDEV_MCP_PYTHON)
  add_test(NAME mcp_official_client COMMAND ${LOOKDEV_MCP_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/official_client.py
                                            $<TARGET_FILE:lookdev_cli>)
endif()
