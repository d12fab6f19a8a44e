pkg_check_modules(NETTLE REQUIRED IMPORTED_TARGET nettle)
add_module(bench lookdev_output lookdev_image PkgConfig::NETTLE)
