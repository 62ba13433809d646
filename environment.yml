name: unlost
channels:
  - conda-forge
  - nodefaults
dependencies:
  - wgpu-native 27.*
  - webgpu-headers
  - libvulkan-headers
  - libvulkan-loader
  - mesa-lavapipe
  - vulkan-validation-layers
  - c-compiler
  - clang-tools
  - cmake
  - ninja
  - cmocka
  - pkg-config
  - python 3.12.*
  - pycparser
  - jinja2
  - ruff
  - mypy
  - libpng
  - xorg-libx11
  - xorg-xorgproto
