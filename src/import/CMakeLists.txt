pkg_check_modules(DEFLATE REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
find_package(meshoptimizer REQUIRED)
# Draco's own package files hold relative paths.
find_library(DRACO_LIBRARY draco REQUIRED)
find_path(DRACO_INCLUDE_DIR draco/compression/decode.h REQUIRED)
# OpenSubdiv's would bring its GPU library too.
find_library(OPENSUBDIV_LIBRARY osdCPU REQUIRED)
find_path(OPENSUBDIV_INCLUDE_DIR opensubdiv/version.h REQUIRED)

add_module(import lookdev_scene PkgConfig::DEFLATE PkgConfig::EXPAT meshoptimizer::meshoptimizer
         ${DRACO_LIBRARY} ${OPENSUBDIV_LIBRARY})
target_include_directories(lookdev_import SYSTEM PRIVATE ${DRACO_INCLUDE_DIR} ${OPENSUBDIV_INCLUDE_DIR})

add_subdirectory(usd/module)
add_dependencies(lookdev_import lookdev_usd)
