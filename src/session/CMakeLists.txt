add_module(session lookdev_project)
