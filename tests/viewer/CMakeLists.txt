add_module_tests(mcp_test_support)
target_compile_definitions(test_viewer_window PRIVATE LOOKDEV="$<TARGET_FILE:lookdev_cli>")
add_dependencies(test_viewer_window lookdev_cli lookdev_viewer_program)

# The test of the controls sees where each is drawn by standing between the panels and these functions.
target_sources(test_viewer_controls PRIVATE controls/input.cpp controls/screen.c)
target_link_libraries(test_viewer_controls PRIVATE lookdev_viewer)
foreach(name push_id pop_id checkbox slider drag begin_choice end_choice row section begin_tab button)
  target_link_options(test_viewer_controls PRIVATE LINKER:--wrap=gui_${name})
endforeach()
