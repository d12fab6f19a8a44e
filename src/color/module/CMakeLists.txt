# OpenColorIO behind module.h. color/config.c loads it from lib/lookdev when it is first needed.
pkg_check_modules(OCIO REQUIRED IMPORTED_TARGET OpenColorIO)
add_library(lookdev_ocio MODULE ocio.cpp)
set_target_properties(lookdev_ocio PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lookdev)
target_include_directories(lookdev_ocio PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(lookdev_ocio PRIVATE PkgConfig::OCIO)
target_compile_options(lookdev_ocio PRIVATE -O1 -fno-sanitize=all)
target_link_options(lookdev_ocio PRIVATE LINKER:--no-undefined -fno-sanitize=all)
install(TARGETS lookdev_ocio LIBRARY DESTINATION lib/lookdev)
