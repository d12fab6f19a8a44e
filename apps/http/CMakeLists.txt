pkg_check_modules(HTTP_LIBRARIES REQUIRED IMPORTED_TARGET libmicrohttpd nettle)
add_module(http lookdev_base PkgConfig::HTTP_LIBRARIES)
