add_module_tests(lookdev_import lookdev_api)
target_compile_definitions(import_test_support PUBLIC TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
target_compile_definitions(test_import_pictures PRIVATE SMALL_SCENES="${PROJECT_SOURCE_DIR}/bench/peers/small")
