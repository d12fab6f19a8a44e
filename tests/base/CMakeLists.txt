add_module_tests()
