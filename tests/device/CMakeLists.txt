add_module_tests(lookdev_render lookdev_import)

# The tests reach these through faulty_vulkan.c.
set(wrapped CreateInstance CreateDevice GetDeviceProcAddr AllocateMemory FreeMemory CreateBuffer CreateImage
    CreateImageView CreateSampler CreateFence CreateQueryPool CreateCommandPool CreateDescriptorSetLayout
    CreateDescriptorPool CreatePipelineLayout CreateShaderModule MapMemory BindBufferMemory BindImageMemory
    AllocateCommandBuffers AllocateDescriptorSets BeginCommandBuffer EndCommandBuffer QueueSubmit WaitForFences
    QueueWaitIdle GetPhysicalDeviceProperties2 CreateComputePipelines DestroyPipeline CmdBindPipeline CmdDispatch
    CmdDispatchIndirect)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=vk)
target_link_options(device_test_support PUBLIC ${wrapped} LINKER:--wrap=rtcThreadLocalAlloc)
set_target_properties(test_device_stream PROPERTIES LINK_LIBRARIES render_test_support) # which wraps nothing

# test_amd.c has wrappers of its own, and runs only where tools/fetch_radv has filled build/radv.
set(wrapped vkCreateDevice vkGetDeviceProcAddr vkCreateComputePipelines vkGetQueryPoolResults pipeline_create)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
set_target_properties(test_device_amd PROPERTIES LINK_LIBRARIES render_test_support)
target_link_options(test_device_amd PRIVATE ${wrapped})
set(radv ${PROJECT_SOURCE_DIR}/build/radv/usr)
file(GLOB shim CONFIGURE_DEPENDS ${radv}/lib/*/libamdgpu_noop_drm_shim.so)
if(shim)
  get_filename_component(libraries ${shim} DIRECTORY)
  set(environment AMDGPU_GPU_ID=navi21 MESA_SHADER_CACHE_DISABLE=true LD_LIBRARY_PATH=${libraries}
      LD_PRELOAD=${shim}:${libraries}/libdrm.so.2:${libraries}/libdrm_amdgpu.so.1
      VK_DRIVER_FILES=${radv}/share/vulkan/icd.d/radeon_icd.json)
  set_tests_properties(device_amd PROPERTIES ENVIRONMENT "${environment}")
else()
  set_tests_properties(device_amd PROPERTIES DISABLED TRUE)
endif()
