pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
add_compile_definitions(TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

# Makes one cmocka program of each test_*.c in the calling folder. The folder's other C files are linked into each.
function(add_module_tests)
  get_filename_component(module ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB programs CONFIGURE_DEPENDS test_*.c)
  file(GLOB helpers CONFIGURE_DEPENDS *.c)
  list(REMOVE_ITEM helpers ${programs})
  add_library(${module}_test_support STATIC ${helpers} ${PROJECT_SOURCE_DIR}/tests/support.c)
  target_include_directories(${module}_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${module}_test_support PRIVATE DATA_FOLDER="${PROJECT_SOURCE_DIR}/tests/data")
  target_link_libraries(${module}_test_support PUBLIC lookdev_base PkgConfig::CMOCKA ${ARGN})
  foreach(source ${programs})
    get_filename_component(name ${source} NAME_WE)
    string(REPLACE test_ ${module}_ name ${name})
    add_executable(test_${name} ${source})
    target_link_libraries(test_${name} PRIVATE ${module}_test_support)
    add_test(NAME ${name} COMMAND test_${name})
  endforeach()
endfunction()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder ${folders})
  get_filename_component(folder ${folder} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

# These compile many kernels on lavapipe. See cmake/shaders.cmake.
foreach(name color_display device_faults import_pictures import_textures render_coplanar render_guiding
             render_light_images render_live render_projection render_subsurface render_transport session_actions
             session_backdrop)
  target_sources(test_${name} PRIVATE $<TARGET_OBJECTS:inlined_shaders>)
endforeach()
