add_module_tests(lookdev_render lookdev_import)
# The longest test starts first, so that no core is left with it at the end. It takes 17 minutes on a slow core.
set_tests_properties(render_tracers PROPERTIES COST 10000 TIMEOUT 3000)
