/* Runs KERNEL in a ray-generation shader. */
#include "device/vulkan/shaders/run_kernel.glsl"

void main() { run_kernel(gl_LaunchIDEXT.xy, gl_LaunchSizeEXT.x); }
