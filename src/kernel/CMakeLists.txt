add_library(lookdev_kernel INTERFACE)
target_include_directories(lookdev_kernel INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(lookdev_kernel INTERFACE lookdev_math)
