# The table of actions has a part that the output module defines.
add_module(session lookdev_project lookdev_result lookdev_output)
