add_module_tests(lookdev_output lookdev_api)

# The example links the shared library, as a user's program does.
add_executable(example_gold ${PROJECT_SOURCE_DIR}/examples/gold.c)
target_link_libraries(example_gold PRIVATE lookdev::lookdev)
add_test(NAME session_example COMMAND example_gold ${CMAKE_CURRENT_BINARY_DIR}/gold.ppm)
set_tests_properties(session_example PROPERTIES PASS_REGULAR_EXPRESSION "^160x90 at 16 samples a pixel on [^\n]*\n$")
