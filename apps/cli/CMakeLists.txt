# What both programs link: the table of options, help, and opening what the options name.
file(GLOB option_sources CONFIGURE_DEPENDS options/*.c)
add_library(lookdev_options STATIC ${option_sources})
target_include_directories(lookdev_options PUBLIC ${PROJECT_SOURCE_DIR}/apps)
target_link_libraries(lookdev_options PUBLIC lookdev_bench lookdev_mcp)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(lookdev_cli ${sources})
set_target_properties(lookdev_cli PROPERTIES OUTPUT_NAME lookdev)
target_link_libraries(lookdev_cli PRIVATE lookdev_options)
