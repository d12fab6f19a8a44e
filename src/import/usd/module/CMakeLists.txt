# OpenUSD behind module.h. import/usd/stage.c loads it from lib/lookdev when the first stage is read.
add_library(lookdev_usd MODULE host.cpp size.cpp stage.cpp)
set(folder ${PROJECT_BINARY_DIR}/lib/lookdev)
set_target_properties(lookdev_usd PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
configure_file(plugInfo.json ${folder}/usd/lookdev/plugInfo.json COPYONLY)

# OpenUSD's own package files ask for all that its imaging libraries need.
foreach(name arch tf gf vt plug ar sdf pcp usd usdGeom usdShade python)
  find_library(USD_${name}_LIBRARY usd_${name} REQUIRED)
  target_link_libraries(lookdev_usd PRIVATE ${USD_${name}_LIBRARY})
endforeach()
find_path(USD_INCLUDE_DIR pxr/pxr.h REQUIRED)
find_library(TBB_LIBRARY tbb REQUIRED)
# It is built with Python and leaves Python's symbols to be found. The interpreter is never started.
pkg_check_modules(PYTHON REQUIRED IMPORTED_TARGET python3-embed)
target_link_libraries(lookdev_usd PRIVATE ${TBB_LIBRARY} PkgConfig::PYTHON)
target_link_options(lookdev_usd PRIVATE LINKER:--no-as-needed LINKER:--no-undefined -fno-sanitize=all)
target_include_directories(lookdev_usd PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(lookdev_usd SYSTEM PRIVATE ${USD_INCLUDE_DIR})
# Its headers take most of the time to compile, and the work is done in its libraries, which have no sanitizers.
target_compile_options(lookdev_usd PRIVATE -O1 -fno-sanitize=all -Wno-deprecated)

install(TARGETS lookdev_usd LIBRARY DESTINATION lib/lookdev)
install(FILES plugInfo.json DESTINATION lib/lookdev/usd/lookdev)
