add_module(result lookdev_render)
