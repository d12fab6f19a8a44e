add_module_tests(lookdev_output lookdev_api)
target_compile_definitions(cli_test_support PRIVATE PROGRAM_FOLDER="$<TARGET_FILE_DIR:lookdev_cli>")
add_dependencies(cli_test_support lookdev_cli)
