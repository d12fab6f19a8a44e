# Compiles the kernels of kernels.cmake to SPIR-V, and gives `target` C files that embed it and that check
# each shared struct's offsets against it.
find_program(GLSLANG NAMES glslang glslangValidator REQUIRED)
find_program(SPIRV_VAL spirv-val REQUIRED)
find_program(SPIRV_OPT spirv-opt REQUIRED)
find_program(SPIRV_DIS spirv-dis REQUIRED)
find_program(AWK awk REQUIRED)

set(SHADER_FOLDER ${PROJECT_BINARY_DIR}/shaders)
set(LOCAL_PASSES --eliminate-dead-functions --eliminate-local-single-block --eliminate-local-single-store)
set(INLINING_PASSES ${LOCAL_PASSES} --ssa-rewrite --eliminate-dead-code-aggressive --merge-return
                    --inline-entry-points-exhaustive ${LOCAL_PASSES} --eliminate-dead-code-aggressive)

# Compiles `definitions` and then these includes, as the file `source`, to `source`.spv. With VALIDATED, checks that too.
function(add_spirv source definitions)
  cmake_parse_arguments(PARSE_ARGV 2 given VALIDATED "" INCLUDES)
  set(text "#version 460\n#extension GL_GOOGLE_include_directive : require\n${definitions}\n")
  foreach(included ${given_INCLUDES})
    string(APPEND text "#include \"${included}\"\n")
  endforeach()
  file(CONFIGURE OUTPUT ${source} CONTENT "${text}")
  set(validation)
  if(given_VALIDATED)
    set(validation COMMAND ${SPIRV_VAL} --target-env vulkan1.2 --uniform-buffer-standard-layout ${source}.spv)
  endif()
  add_custom_command(
    OUTPUT ${source}.spv
    COMMAND ${GLSLANG} --quiet --target-env vulkan1.2 -I${PROJECT_SOURCE_DIR}/src --depfile ${source}.d
            -o ${source}.spv ${source}
    ${validation}
    DEPENDS ${source}
    DEPFILE ${source}.d
    VERBATIM)
endfunction()

# One shader of `stage` from these includes. `definitions` comes before them. Sets `entry` to its C initialiser.
macro(add_shader name stage definitions)
  set(source ${SHADER_FOLDER}/${name}.${stage})
  add_spirv(${source} "${definitions}" VALIDATED INCLUDES device/vulkan/shaders/prelude.glsl ${ARGN})
  add_custom_command(
    OUTPUT ${SHADER_FOLDER}/inlined/${name}.${stage}.spv
    COMMAND ${SPIRV_OPT} --target-env=vulkan1.2 --skip-validation --strip-debug ${INLINING_PASSES} ${source}.spv
            -o ${SHADER_FOLDER}/inlined/${name}.${stage}.spv
    DEPENDS ${source}.spv
    VERBATIM)
  list(APPEND binaries ${source}.spv)
  list(APPEND inlined_binaries ${SHADER_FOLDER}/inlined/${name}.${stage}.spv)
  string(APPEND arrays
         "alignas(4) static const unsigned char ${name}_${stage}[] = {\n#embed \"${name}.${stage}.spv\"\n};\n")
  set(entry "{${name}_${stage}, sizeof ${name}_${stage}}")
endmacro()

function(target_shaders target)
  set(own device/vulkan/shaders)
  foreach(row ${kernel_rows})
    string(REGEX MATCH "${KERNEL_ROW}" row ${row})
    set(kernel ${CMAKE_MATCH_1})
    set(header kernel/${CMAKE_MATCH_4})
    set(needs ${CMAKE_MATCH_8})
    set(names "#define KERNEL ${CMAKE_MATCH_2}\n#define ARGUMENTS ${CMAKE_MATCH_3}\n#define GRID_${CMAKE_MATCH_5}")
    set(compute "${names}\n#define COMPUTE_STAGE\n#define GROUP_WIDTH ${CMAKE_MATCH_6}\n#define GROUP_HEIGHT ${CMAKE_MATCH_7}")
    if(needs STREQUAL TRACES OR needs STREQUAL RAYS)
      add_shader(${kernel}_query comp "${compute}" ${header} ${own}/query_trace.glsl ${own}/compute_main.glsl)
      string(APPEND kernel_entries "    [KERNEL_${kernel}][FORM_QUERY] = ${entry},\n")
      add_shader(${kernel} rgen "${names}" ${header} ${own}/pipeline_trace.glsl ${own}/generation_main.glsl)
      string(APPEND kernel_entries "    [KERNEL_${kernel}][FORM_RAY_GENERATION] = ${entry},\n")
      list(APPEND header ${own}/bvh_trace.glsl)
    endif()
    add_shader(${kernel} comp "${compute}" ${header} ${own}/compute_main.glsl)
    string(APPEND kernel_entries "    [KERNEL_${kernel}][FORM_COMPUTE] = ${entry},\n")
    list(APPEND checked ${SHADER_FOLDER}/${kernel}.comp.spv)
    if(kernel STREQUAL convolve)
      add_shader(${kernel}_matrices comp "${compute}\n#pragma use_vulkan_memory_model" ${header} ${own}/convolve_matrices.glsl)
      string(APPEND kernel_entries "    [KERNEL_${kernel}][FORM_MATRICES] = ${entry},\n")
    endif()
    if(kernel MATCHES "^intersect_(closest|shadow)$")
      string(COMPARE EQUAL ${CMAKE_MATCH_1} shadow is_shadow)
      list(POP_BACK header)
      add_shader(${kernel}_sharing comp "${compute}\n#define IS_SHADOW ${is_shadow}" ${header} ${own}/bvh_queue.glsl)
      string(APPEND kernel_entries "    [KERNEL_${kernel}][FORM_BVH_SHARING] = ${entry},\n")
    elseif(kernel STREQUAL replace_surfaces)
      list(POP_BACK header)
      add_shader(${kernel}_sharing comp "${compute}" ${header} ${own}/bvh_batch.glsl)
      string(APPEND kernel_entries "    [KERNEL_${kernel}][FORM_BVH_SHARING] = ${entry},\n")
    endif()
  endforeach()
  set(ray_names PATH_MISS SHADOW_MISS CLOSEST_HIT PATH_ANY_HIT SHADOW_ANY_HIT)
  set(ray_stages rmiss rmiss rchit rahit rahit)
  foreach(name stage IN ZIP_LISTS ray_names ray_stages)
    add_shader(${name} ${stage} "#define STAGE_${name}" ${own}/ray_stages.glsl)
    string(APPEND stage_rows "    [STAGE_${name}] = ${entry},\n")
  endforeach()

  # ccache does not see that an embedded file has changed, unless that word makes it preprocess.
  file(CONFIGURE OUTPUT ${SHADER_FOLDER}/shaders.c CONTENT "/* __TIME__ */\n#include \"device/vulkan/shaders.h\"\n${arrays}
const Shader kernel_shaders[KERNEL_COUNT][SHADER_FORM_COUNT] = {\n${kernel_entries}};
const Shader ray_stage_shaders[RAY_STAGE_COUNT] = {\n${stage_rows}};\n")
  set_source_files_properties(${SHADER_FOLDER}/shaders.c PROPERTIES OBJECT_DEPENDS "${binaries}")

  # Mesa spends most of a compile on inlining. Tests that are about neither the driver nor the validity of the shaders
  # link the same table with that done beforehand.
  if(LOOKDEV_TESTS)
    configure_file(${SHADER_FOLDER}/shaders.c ${SHADER_FOLDER}/inlined/shaders.c COPYONLY)
    set_source_files_properties(${SHADER_FOLDER}/inlined/shaders.c PROPERTIES OBJECT_DEPENDS "${inlined_binaries}")
    add_library(inlined_shaders OBJECT ${SHADER_FOLDER}/inlined/shaders.c)
    target_link_libraries(inlined_shaders PRIVATE ${target})
  endif()

  set(script ${PROJECT_SOURCE_DIR}/cmake/offsets.awk)
  add_custom_command(
    OUTPUT ${SHADER_FOLDER}/offsets.c
    COMMAND printf "%s\\0" ${checked} | xargs -0 -n 1 ${SPIRV_DIS} | ${AWK} -f ${script} > ${SHADER_FOLDER}/offsets.c
    DEPENDS ${checked} ${script}
    VERBATIM)
  target_sources(${target} PRIVATE ${SHADER_FOLDER}/shaders.c ${SHADER_FOLDER}/offsets.c)
endfunction()
