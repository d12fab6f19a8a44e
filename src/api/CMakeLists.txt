# The tests link the API statically, beside the modules under it.
add_module(api lookdev_session)

# liblookdev, which exports include/lookdev.h and nothing else.
add_library(lookdev_shared SHARED lookdev.c)
add_library(lookdev::lookdev ALIAS lookdev_shared)
target_link_libraries(lookdev_shared PRIVATE lookdev_session)
target_link_options(lookdev_shared PRIVATE LINKER:--exclude-libs,ALL)
target_include_directories(lookdev_shared PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(lookdev_shared PROPERTIES OUTPUT_NAME lookdev EXPORT_NAME lookdev VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(lookdev-config-version.cmake COMPATIBILITY SameMajorVersion)
configure_file(lookdev.pc.in lookdev.pc @ONLY)
install(TARGETS lookdev_shared EXPORT lookdev LIBRARY DESTINATION lib INCLUDES DESTINATION include)
install(EXPORT lookdev NAMESPACE lookdev:: FILE lookdev-config.cmake DESTINATION lib/cmake/lookdev)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lookdev-config-version.cmake DESTINATION lib/cmake/lookdev)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/lookdev.pc DESTINATION lib/pkgconfig)
install(FILES ${PROJECT_SOURCE_DIR}/include/lookdev.h DESTINATION include)
install(FILES ${PROJECT_SOURCE_DIR}/examples/gold.c DESTINATION share/lookdev/examples)
