add_module_tests(mcp_test_support lookdev_viewer)
target_compile_definitions(test_viewer_window PRIVATE LOOKDEV="$<TARGET_FILE:lookdev_cli>")
add_dependencies(test_viewer_window lookdev_cli lookdev_viewer_program)

# These see where each control is drawn by standing between the panels and Dear ImGui.
add_library(viewer_test_screen OBJECT controls/input.cpp controls/screen.c)
target_link_libraries(viewer_test_screen PUBLIC viewer_test_support)
foreach(name push_id push_number pop_id checkbox input slider drag begin_choice end_choice row section begin_tab button
             toggle draw_words)
  target_link_options(viewer_test_screen INTERFACE LINKER:--wrap=gui_${name})
endforeach()
target_link_libraries(test_viewer_controls PRIVATE viewer_test_screen)
target_link_libraries(test_viewer_editing PRIVATE viewer_test_screen)

set(scripts ${CMAKE_CURRENT_SOURCE_DIR}/scripts)
add_test(NAME viewer_web_guards COMMAND python ${scripts}/web_guards.py $<TARGET_FILE:lookdev_cli>)
add_test(NAME viewer_in_xvfb COMMAND python ${scripts}/in_xvfb.py $<TARGET_FILE:lookdev_cli>)
add_test(NAME viewer_in_chromium COMMAND ${PROJECT_SOURCE_DIR}/tests/with_package ${CMAKE_CURRENT_BINARY_DIR}/venv
                                         playwright==1.65.2 ${scripts}/in_chromium.py $<TARGET_FILE:lookdev_cli>)
set_tests_properties(viewer_in_xvfb viewer_in_chromium PROPERTIES SKIP_RETURN_CODE 77)
