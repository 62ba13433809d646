# cmake -DINPUT=name.ext -DOUTPUT=header -P Embed.cmake: the file, as the C string name_ext.
cmake_path(GET INPUT FILENAME name)
string(MAKE_C_IDENTIFIER ${name} name)
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE ".." "'\\\\x\\0'," bytes "${bytes}")
file(WRITE ${OUTPUT} "#pragma once\nstatic const char ${name}[] = {${bytes}0};\n")
