# Reads src/kernel/kernel_table.h, and compiles its kernels for the CPU.

# Sets `kernel_rows` to the table's rows. KERNEL_ROW matches one, with a group for each column.
set(KERNEL_ROW "X\\(([a-z_]+), ([a-z_]+), ([A-Za-z]+), \"([^\"]+)\", ([A-Z]+), ([0-9]+), ([0-9]+), ([A-Z]+)\\)")
set(table ${PROJECT_SOURCE_DIR}/src/kernel/kernel_table.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
file(READ ${table} kernel_rows)
string(REGEX MATCHALL "${KERNEL_ROW}" kernel_rows "${kernel_rows}")

# One more form of the kernels for which `condition` holds, compiled without the `absent` features.
macro(add_cpu_variant name absent condition)
  file(CONFIGURE OUTPUT ${name}.c CONTENT "#define VARIANT ${name}
#define COMPILED_FEATURES (ALL_FEATURES & ~(${absent}))
#define VARIANT_HAS(kernel, needs) (${condition})
#include \"device/cpu/kernels.c\"\n")
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${name}.c)
  string(APPEND declarations "extern const CpuKernels ${name};\n")
  string(APPEND variants "&${name}, ")
endmacro()

function(target_cpu_kernels target)
  list(TRANSFORM kernel_rows REPLACE "${KERNEL_ROW}" "#include \"kernel/\\4\"\n" OUTPUT_VARIABLE includes)
  list(REMOVE_DUPLICATES includes)
  string(JOIN "" includes ${includes})
  file(CONFIGURE OUTPUT kernel_headers.h CONTENT "${includes}")

  # A sanitized build is for finding faults, and one form of each kernel shows them all.
  if(NOT LOOKDEV_SANITIZE)
    set(layers "LAYER_FEATURES | FEATURE_MEDIA | FEATURE_PROJECTION | FEATURE_ACESCG | FEATURE_LIGHT_IMAGES")
    set(not_still "HOOK_REALTIME | HOOK_CACHE | HOOK_RESTIR | HOOK_REPLAY")
    add_cpu_variant(plain_still_kernels "${layers} | ${not_still}" "kernel == KERNEL_trace_paths")
    add_cpu_variant(plain_frame_kernels "${layers} | HOOK_REPLAY"
                    "(needs == NEEDS_SHADES || needs == NEEDS_TRACES) && !IS_SELDOM_RUN(kernel)")
    add_cpu_variant(still_kernels "${not_still}" "kernel == KERNEL_trace_paths")
  endif()
  add_cpu_variant(seldom_kernels 0 "IS_SELDOM_RUN(kernel)")
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/seldom_kernels.c PROPERTIES COMPILE_OPTIONS "-O1;-DINLINES_LITTLE")
  file(CONFIGURE OUTPUT cpu_variants.c CONTENT "#include \"device/cpu/cpu.h\"
${declarations}extern const CpuKernels general_kernels;
const CpuKernels *const cpu_variants[] = {${variants}&general_kernels};\n")
  target_sources(${target} PRIVATE ${sources} ${CMAKE_CURRENT_BINARY_DIR}/cpu_variants.c)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
