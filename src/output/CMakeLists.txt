add_module(output lookdev_session)
