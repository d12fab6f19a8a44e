pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET libpng libturbojpeg libwebp libwebpdemux libtiff-4 lcms2 libzstd
                  libdeflate libwebpmux OpenEXR)
add_module(image lookdev_base lookdev_kernel PkgConfig::CODECS)
