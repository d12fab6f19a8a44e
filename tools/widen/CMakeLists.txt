# The build runs this to make the CPU's wide kernels.
find_path(SPIRV_HEADERS spirv/unified1/spirv.h REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(widen ${sources})
set_target_properties(widen PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(widen SYSTEM PRIVATE ${SPIRV_HEADERS})
target_link_libraries(widen PRIVATE lookdev_base)
