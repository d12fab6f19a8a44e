pkg_check_modules(VIEWER_LIBRARIES REQUIRED IMPORTED_TARGET sdl3 openh264 libdeflate fribidi)
# The package files of these two ask for the headers of libraries that we do not use.
find_library(FONTCONFIG_LIBRARY fontconfig REQUIRED)
find_library(IMGUI_LIBRARY imgui REQUIRED)
find_path(IMGUI_INCLUDE_DIR imgui.h REQUIRED)
find_file(VIEWER_FONT Ubuntu-R.ttf PATH_SUFFIXES fonts PATHS ${IMGUI_INCLUDE_DIR}/.. REQUIRED)

# All but main.c is a library, which the tests link too.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(lookdev_viewer STATIC ${sources})
target_compile_definitions(lookdev_viewer PRIVATE VIEWER_FONT="${VIEWER_FONT}")
target_include_directories(lookdev_viewer SYSTEM PUBLIC ${IMGUI_INCLUDE_DIR})
target_link_libraries(lookdev_viewer PUBLIC lookdev_options lookdev_mcp PkgConfig::VIEWER_LIBRARIES ${IMGUI_LIBRARY}
                      ${FONTCONFIG_LIBRARY})

add_executable(lookdev_viewer_program main.c)
set_target_properties(lookdev_viewer_program PROPERTIES OUTPUT_NAME lookdev-viewer)
target_link_libraries(lookdev_viewer_program PRIVATE lookdev_viewer)
