# One libFuzzer program for each fuzz_*.c. Each writes its own seeds into the corpus folder that it is given:
#   cmake -B build/fuzz -G Ninja -DLOOKDEV_TESTS=ON -DLOOKDEV_FUZZ=ON \
#         -DLOOKDEV_SANITIZE=address,undefined,float-cast-overflow,fuzzer-no-link
#   ninja -C build/fuzz fuzz_gltf && build/fuzz/bin/fuzz_gltf -max_total_time=600 build/fuzz/gltf
option(LOOKDEV_FUZZ "Build the fuzzers; needs fuzzer-no-link in LOOKDEV_SANITIZE" OFF)

add_library(fuzz_support STATIC EXCLUDE_FROM_ALL scene_fuzzing.c ../import/samples.c)
target_include_directories(fuzz_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(fuzz_support PUBLIC TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
target_link_libraries(fuzz_support PUBLIC lookdev_import)

file(GLOB programs CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  # Without the option a fuzzer is still declared, so that lint knows how to compile it.
  add_executable(${name} ${source})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${name} PRIVATE fuzz_support)
  # It links the modules whose headers it includes.
  file(STRINGS ${source} includes REGEX "^#include \"")
  foreach(line ${includes})
    string(REGEX MATCH "[a-z]+/" folder ${line})
    string(REPLACE "/" "" folder "${folder}")
    target_link_libraries(${name} PRIVATE $<TARGET_NAME_IF_EXISTS:lookdev_${folder}>)
  endforeach()
  if(NOT LOOKDEV_FUZZ)
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endforeach()
target_sources(fuzz_image PRIVATE ../image/samples.c)
target_sources(fuzz_project PRIVATE json_mutator.c ../session/studio.c ../session/random_actions.c)
target_sources(fuzz_mcp PRIVATE json_mutator.c ../session/studio.c ../session/random_actions.c)
