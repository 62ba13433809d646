# For `make package-js`, `make web` and their tests. It needs no other environment.
name: unlost-web
channels:
  - conda-forge
  - nodefaults
dependencies:
  - emscripten 4.0.9.*
  - nodejs >=24  # It runs TypeScript as it is.
  - cmake
  - ninja
  - pip
  - pycparser
  - jinja2
  - xxhash
