"""The native parts find one another by relative paths, so they are collected as they lie."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]

datas = [(str(PACKAGE / folder), f"unlost/{folder}") for folder in ["bin", "lib"]]
hiddenimports = ["wgpu"]
