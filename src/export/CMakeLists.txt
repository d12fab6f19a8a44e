add_module(export lookdev_import)
