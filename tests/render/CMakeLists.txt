add_module_tests(lookdev_render lookdev_import)
# The longest test starts first, so that no core is left with it at the end.
set_tests_properties(render_tracers PROPERTIES COST 10000)
