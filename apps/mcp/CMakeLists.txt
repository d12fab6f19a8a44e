add_module(mcp lookdev_bench lookdev_http lookdev_output)
