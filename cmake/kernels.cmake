# Reads src/kernel/kernel_table.h, and compiles its kernels for the CPU.

# Sets `kernel_rows` to the table's rows. KERNEL_ROW matches one, with a group for each column.
set(KERNEL_ROW "X\\(([a-z_]+), ([a-z_]+), ([A-Za-z]+), \"([^\"]+)\", ([A-Z]+), ([0-9]+), ([0-9]+), ([A-Z]+)\\)")
set(table ${PROJECT_SOURCE_DIR}/src/kernel/kernel_table.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
file(READ ${table} kernel_rows)
string(REGEX MATCHALL "${KERNEL_ROW}" kernel_rows "${kernel_rows}")

function(target_cpu_kernels target)
  list(TRANSFORM kernel_rows REPLACE "${KERNEL_ROW}" "#include \"kernel/\\4\"\n" OUTPUT_VARIABLE includes)
  list(REMOVE_DUPLICATES includes)
  string(JOIN "" includes ${includes})
  file(CONFIGURE OUTPUT kernel_headers.h CONTENT "${includes}")

  set(seldom ${CMAKE_CURRENT_BINARY_DIR}/seldom_kernels.c)
  file(CONFIGURE OUTPUT ${seldom} CONTENT "#define BUILDS_SELDOM_KERNELS\n#include \"device/cpu/kernels.c\"\n")
  set_source_files_properties(${seldom} PROPERTIES COMPILE_OPTIONS -O1)
  target_sources(${target} PRIVATE ${seldom})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
