add_module(color lookdev_image)
add_subdirectory(module)
add_dependencies(lookdev_color lookdev_ocio)
