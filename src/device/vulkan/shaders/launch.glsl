/* What a kernel's shader is launched with. The build defines the names from its row of the kernel table. */
#include "kernel/queue_header.h"

layout(set = 1, binding = 1, std430) uniform ArgumentBlock { ARGUMENTS arguments; };
layout(push_constant, std430) uniform LaunchBlock { Launch launch; };

u32 list_length() { return launch.height == 0u ? launch.queue_header.at[HEADER_ENTRY_COUNT] : launch.width; }
