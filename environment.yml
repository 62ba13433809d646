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
  - clang-tools 22.*
  - clang-22  # The compiler headers that clang-tidy needs.
  - cmake
  - ninja
  - cmocka 2.*
  - pkg-config
  - python 3.12.*
  - pycparser
  - jinja2
  - ruff
  - mypy
  - libpng
  - zlib
  - xorg-libx11
  - xorg-xorgproto
  # The engine, the renderers and their tests:
  - sdl3
  - libcurl
  - libjpeg-turbo
  - libwebp-base
  - expat
  - harfbuzz 14.*
  - fribidi
  - fontconfig
  - font-ttf-dejavu-sans-mono
  - font-ttf-ubuntu
  - jansson
  - libgraphene
  - libsqlite
  - protobuf-c
  - geos >=3.14
  - nginx
  # The Python programs:
  - wgpu-py 0.31.*
  - pygfx
  - pytest
