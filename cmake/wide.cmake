# Makes the wide forms of the kernels that take most of the CPU's time: GLSL to SPIR-V, and that to C by tools/widen.
set(WIDE_KERNELS
    shade_layered shade_replayed intersect_shadow filter_shadow tally_paths tally_radiance accumulate_samples
    accumulate_layers rank_pixels show_still catch_shadows show_backdrop catch_frame_shadows show_frame_backdrop
    fill_gbuffer replace_surfaces plan_pixels list_extra_paths occlude_frame
    direct_initial direct_temporal direct_shift direct_spatial
    indirect_initial indirect_temporal indirect_spatial shift_samples
    prepare_signals denoise_temporal fix_history denoise_wavelet denoise_disk taa_gather taa_resolve refine_frame
    guide_networks recall_light refresh_light exchange_light remodulate_light describe_blend blend_frame check_language)
set(WIDE_OPTIONS_8)
set(WIDE_OPTIONS_16 -march=x86-64-v4 -mprefer-vector-width=512)

# Each form adds a fifth to the build's time, so by default only this processor's is made.
include(CheckSourceRuns)
check_source_runs(C "int main(void) { return !__builtin_cpu_supports(\"x86-64-v4\"); }" HAS_AVX512)
if(HAS_AVX512)
  set(own_lanes 16)
else()
  set(own_lanes 8)
endif()
set(LOOKDEV_LANES ${own_lanes} CACHE STRING "The wide forms to build: 8 for AVX2, 16 for AVX-512, or 8;16")

# What is compiled once for each form, and not with the rest of the module.
file(GLOB vector_sources CONFIGURE_DEPENDS cpu/wide/*lanes.c cpu/stream/*.c)

function(add_wide_form name lanes)
  set(folder ${PROJECT_BINARY_DIR}/wide/${lanes})
  foreach(row ${kernel_rows})
    string(REGEX MATCH "${KERNEL_ROW}" row ${row})
    set(kernel ${CMAKE_MATCH_1})
    if(NOT kernel IN_LIST WIDE_KERNELS)
      continue()
    endif()
    set(source ${folder}/${kernel}.comp)
    add_spirv(${source} "#define KERNEL ${CMAKE_MATCH_2}\n#define ARGUMENTS ${CMAKE_MATCH_3}\n#define GRID_${CMAKE_MATCH_5}
#define GROUP_WIDTH ${lanes}u\n#define NEEDS_${CMAKE_MATCH_8}"
              INCLUDES device/cpu/wide/prelude.glsl kernel/${CMAKE_MATCH_4} device/cpu/wide/main.glsl)
    add_custom_command(
      OUTPUT ${folder}/${kernel}.c
      COMMAND widen ${kernel}_${lanes} ${source}.spv > ${folder}/${kernel}.c
      DEPENDS ${source}.spv widen
      VERBATIM)
    list(APPEND sources ${folder}/${kernel}.c)
    string(APPEND declarations "WideKernel ${kernel}_${lanes};\n")
    string(APPEND entries "    [KERNEL_${kernel}] = ${kernel}_${lanes},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${folder}/form.c CONTENT "#include \"device/cpu/stream/stream_bvh.h\"
${declarations}const WideForm ${name} = {LANE_COUNT, &stream_tracer, {\n${entries}}};\n")

  # The sanitizers check the lanes' loads and stores in lanes.c. On the kernels themselves they would take many minutes.
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS
                              "-O2;-g0;-ffp-contract=fast;-fno-sanitize=all;-Wno-unused;-Wno-unused-parameter")
  add_library(${name} OBJECT ${sources} ${vector_sources} ${folder}/form.c)
  target_compile_definitions(${name} PRIVATE LANE_COUNT=${lanes})
  if(LOOKDEV_SANITIZE)
    target_compile_definitions(${name} PRIVATE IS_SANITIZED)
  endif()
  target_compile_options(${name} PRIVATE ${WIDE_OPTIONS_${lanes}} -fno-strict-aliasing -flax-vector-conversions=all)
  target_link_libraries(${name} PRIVATE lookdev_scene embree)
endfunction()

function(target_wide_kernels target)
  get_target_property(all ${target} SOURCES)
  list(REMOVE_ITEM all ${vector_sources})
  foreach(lanes ${LOOKDEV_LANES})
    add_wide_form(wide_form_${lanes} ${lanes})
    list(APPEND all $<TARGET_OBJECTS:wide_form_${lanes}>)
    string(APPEND externs "extern const WideForm wide_form_${lanes};\n")
    string(APPEND forms "&wide_form_${lanes}, ")
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/wide/forms.c CONTENT "#include \"device/cpu/wide/wide.h\"
${externs}const WideForm *const wide_forms[] = {${forms}NULL};\n")
  set_target_properties(${target} PROPERTIES SOURCES "${all};${PROJECT_BINARY_DIR}/wide/forms.c")
  target_link_libraries(${target} PUBLIC mvec)
endfunction()
