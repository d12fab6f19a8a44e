pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
add_module(base lookdev_math PkgConfig::JANSSON Threads::Threads ${CMAKE_DL_LIBS})
