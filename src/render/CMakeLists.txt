add_module(render lookdev_color lookdev_device)

add_executable(make_albedo_tables ${PROJECT_SOURCE_DIR}/tools/make_albedo_tables.c)
target_link_libraries(make_albedo_tables PRIVATE lookdev_kernel m)
target_compile_options(make_albedo_tables PRIVATE -O2 -fno-sanitize=all)
set_target_properties(make_albedo_tables PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(tables ${CMAKE_CURRENT_BINARY_DIR}/albedo_tables.bin)
add_custom_command(OUTPUT ${tables} COMMAND make_albedo_tables ${tables} DEPENDS make_albedo_tables)
set_source_files_properties(upload/albedo_tables.c PROPERTIES OBJECT_DEPENDS ${tables}
                            COMPILE_OPTIONS --embed-dir=${CMAKE_CURRENT_BINARY_DIR})

# ccache does not see what a file embeds, so the weights' hash is part of the command.
set(weights ${CMAKE_CURRENT_SOURCE_DIR}/realtime/network_weights.bin)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${weights})
file(SHA1 ${weights} weights_hash)
set_source_files_properties(realtime/network.c PROPERTIES COMPILE_DEFINITIONS WEIGHTS_HASH=${weights_hash})
