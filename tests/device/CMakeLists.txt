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
