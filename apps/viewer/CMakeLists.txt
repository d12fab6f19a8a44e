pkg_check_modules(WINDOW REQUIRED IMPORTED_TARGET glfw3 vulkan)
# Dear ImGui's own package files ask for the headers of back ends that we do not use.
find_library(IMGUI_LIBRARY imgui REQUIRED)
find_path(IMGUI_INCLUDE_DIR imgui.h REQUIRED)
find_file(VIEWER_FONT Ubuntu-R.ttf PATH_SUFFIXES fonts PATHS ${IMGUI_INCLUDE_DIR}/.. REQUIRED)

# All but main.c is a library, which the test of the controls links too.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(lookdev_viewer STATIC ${sources})
target_compile_definitions(lookdev_viewer PUBLIC VIEWER_FONT="${VIEWER_FONT}")
target_include_directories(lookdev_viewer SYSTEM PUBLIC ${IMGUI_INCLUDE_DIR})
target_link_libraries(lookdev_viewer PUBLIC lookdev_options lookdev_mcp PkgConfig::WINDOW ${IMGUI_LIBRARY})

add_executable(lookdev_viewer_program main.c)
set_target_properties(lookdev_viewer_program PROPERTIES OUTPUT_NAME lookdev-viewer)
target_link_libraries(lookdev_viewer_program PRIVATE lookdev_viewer)
