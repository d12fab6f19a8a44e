add_module_tests(lookdev_import lookdev_api)
target_compile_definitions(test_import_pictures PRIVATE SMALL_SCENES="${PROJECT_SOURCE_DIR}/bench/peers/small")
