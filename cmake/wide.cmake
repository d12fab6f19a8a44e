# Makes the wide form of the kernels that take most of the CPU's time: GLSL to SPIR-V, and that to C by tools/widen.
set(WIDE_KERNELS shade_layered tally_paths tally_radiance accumulate_layers show_still catch_shadows show_backdrop
                 catch_frame_shadows show_frame_backdrop fill_gbuffer plan_pixels prepare_signals denoise_temporal
                 fix_history denoise_spatial taa_gather taa_resolve refine_frame check_language
                 guide_networks recall_light refresh_light exchange_light remodulate_light describe_blend blend_frame)
set(WIDE_OPTIONS -march=x86-64-v4 -mprefer-vector-width=512 -fno-strict-aliasing -flax-vector-conversions=all)

function(target_wide_kernels target)
  set(folder ${PROJECT_BINARY_DIR}/wide)
  foreach(row ${kernel_rows})
    string(REGEX MATCH "${KERNEL_ROW}" row ${row})
    set(kernel ${CMAKE_MATCH_1})
    if(NOT kernel IN_LIST WIDE_KERNELS)
      continue()
    endif()
    set(source ${folder}/${kernel}.comp)
    add_spirv(${source} "#define KERNEL ${CMAKE_MATCH_2}\n#define ARGUMENTS ${CMAKE_MATCH_3}\n#define GRID_${CMAKE_MATCH_5}"
              INCLUDES device/cpu/wide/prelude.glsl kernel/${CMAKE_MATCH_4} device/cpu/wide/main.glsl)
    add_custom_command(
      OUTPUT ${folder}/${kernel}.c
      COMMAND widen wide_${kernel} ${source}.spv > ${folder}/${kernel}.c
      DEPENDS ${source}.spv widen
      VERBATIM)
    list(APPEND sources ${folder}/${kernel}.c)
    string(APPEND declarations "WideKernel wide_${kernel};\n")
    string(APPEND entries "    [KERNEL_${kernel}] = wide_${kernel},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${folder}/table.c CONTENT "#include \"device/cpu/wide/wide.h\"
${declarations}WideKernel *const wide_kernels[KERNEL_COUNT] = {\n${entries}};\n")

  # The sanitizers check the lanes' loads and stores in lanes.c. On the kernels themselves they would take many minutes.
  set_source_files_properties(cpu/wide/lanes.c PROPERTIES COMPILE_OPTIONS "${WIDE_OPTIONS}")
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS
                              "${WIDE_OPTIONS};-O2;-g0;-ffp-contract=fast;-fno-sanitize=all;-Wno-unused;-Wno-unused-parameter")
  target_sources(${target} PRIVATE ${sources} ${folder}/table.c)
  target_link_libraries(${target} PUBLIC mvec)
endfunction()
