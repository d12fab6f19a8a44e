add_module(math m)
