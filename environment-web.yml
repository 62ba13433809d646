# For `make web` and `make test-web` only.
name: unlost-web
channels:
  - conda-forge
  - nodefaults
dependencies:
  - emscripten 4.0.9.*
