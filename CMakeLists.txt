cmake_minimum_required(VERSION 3.28...4.4)
project(lookdev VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_C_STANDARD 23)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
if(NOT CMAKE_C_COMPILER_ID MATCHES Clang)
  message(FATAL_ERROR "The kernels use clang's vector types: configure with CC=clang CXX=clang++, or use ./run.")
endif()

set(LOOKDEV_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined,float-cast-overflow")
option(LOOKDEV_TESTS "Build the tests" OFF)

add_compile_definitions(_GNU_SOURCE LOOKDEV_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Werror -Wshadow -fno-math-errno -flax-vector-conversions=none
                    -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_compile_options(-march=x86-64-v3)
endif()
if(LOOKDEV_SANITIZE)
  add_compile_options(-fsanitize=${LOOKDEV_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${LOOKDEV_SANITIZE})
endif()
add_link_options(LINKER:--as-needed)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# A module is a folder of src/ or apps/ built as one static library. Its CMakeLists.txt names what it links.
function(add_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.cpp)
  list(FILTER sources EXCLUDE REGEX /module/[^/]*$) # a shared library that is loaded on first use
  add_library(lookdev_${name} STATIC ${sources})
  target_include_directories(lookdev_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/.. ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(lookdev_${name} PUBLIC ${ARGN})
endfunction()

# Each module may include only from those before it.
foreach(module math base kernel image color scene import export device render original project session output api)
  add_subdirectory(src/${module})
endforeach()
foreach(module bench http mcp cli viewer)
  add_subdirectory(apps/${module})
endforeach()
include(cmake/install.cmake)
add_subdirectory(bench)

if(LOOKDEV_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
