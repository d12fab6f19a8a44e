# Everything that builds, runs and tests Lookdev. `./run` installs it into .env/.
name: lookdev
channels:
  - conda-forge
dependencies:
  # Build and lint. clang-tidy only finds the headers of its own clang, so the two share a version.
  - clang >=22,<23
  - clangxx >=22,<23
  - clang-tools >=22,<23
  - compiler-rt >=22,<23
  - lld >=22,<23
  - cmake >=3.28
  - ninja >=1.11
  - pkg-config
  - glslang >=16,<17
  - spirv-headers
  - spirv-tools
  - patchelf
  - xz
  # Rays and the GPU
  - embree >=4.4,<5
  - libvulkan-headers >=1.4,<2
  - libvulkan-loader >=1.4,<2
  # Scenes and images
  - jansson >=2.15,<3
  - meshoptimizer
  - draco
  - libopensubdiv >=3.6,<4
  - openusd =25.05=*_0 # later builds bring Qt, for usdview
  - expat >=2.6,<3
  - zlib
  - zstd
  - libdeflate
  - nettle >=3.8,<4
  - libpng >=1.6.45,<2
  - libjpeg-turbo >=3.1,<4
  - libwebp >=1.4,<2
  - libtiff >=4.7,<5
  - libopencolorio >=2.5,<2.6
  - lcms2 >=2.16,<3
  - libutf8proc >=2.9,<3
  - openexr >=3.4,<4
  - openimagedenoise >=2.3,<3
  # MCP over HTTP, the viewer
  - libmicrohttpd >=1,<2
  - sdl3 >=3.2,<4
  - openh264 >=2.4,<3
  - fontconfig >=2.14,<3
  - fribidi >=1,<2
  - font-ttf-ubuntu
  - imgui >=1.92,<1.93
  # Tests
  - cmocka
  - mesa-lavapipe >=26
  - vulkan-validation-layers
  - mpich
  - ruff
  - mypy
  - deno >=2,<3 # checks the script of the web page
  - python >=3.10 # runs the official MCP client
