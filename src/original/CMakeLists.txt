add_module(original lookdev_render)
