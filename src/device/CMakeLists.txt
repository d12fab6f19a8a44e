find_package(embree 4 REQUIRED)
pkg_check_modules(VULKAN REQUIRED IMPORTED_TARGET vulkan)
add_module(device lookdev_scene embree PkgConfig::VULKAN)

# These catch what would mean one thing in C and another in GLSL.
set_source_files_properties(cpu/kernels.c PROPERTIES COMPILE_OPTIONS "-Wconversion;-Wdouble-promotion")

include(${PROJECT_SOURCE_DIR}/cmake/kernels.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/shaders.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/wide.cmake)
target_wide_kernels(lookdev_device)
target_cpu_kernels(lookdev_device)
target_shaders(lookdev_device)
