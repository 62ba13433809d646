#include "cli/layout.h"

#include <errno.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/fail.h"

const char *ul_abi_title(int abi)
{
    if (abi == UL_ABI_DAWN)
        return "Dawn";
    return abi == UL_ABI_27 ? "wgpu-native 27" : "wgpu-native 29";
}

const char *ul_abi_name(int abi)
{
    if (abi == UL_ABI_DAWN)
        return "dawn";
    return abi == UL_ABI_27 ? "wgpu27" : "wgpu29";
}

ul_path ul_path_format(const char *format, ...)
{
    ul_path path;
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    if (length >= (int)sizeof path.text)
        UL_FAIL(UL_EXIT_SETUP, "a path is too long: %.100s...", path.text);
    return path;
}

ul_path ul_lib_folder(void)
{
    ul_path self;
    if (!realpath("/proc/self/exe", self.text))
        UL_FAIL(UL_EXIT_SETUP, "cannot find my own executable: %s", strerror(errno));
    return ul_path_format("%s/lib", dirname(dirname(self.text)));
}

ul_path ul_in_lib(const char *name)
{
    return ul_path_format("%s/%s", ul_lib_folder().text, name);
}

bool ul_find_layer(int abi, ul_path *path, ul_phrase *fault)
{
    *path = abi == UL_MAIN_ABI
                ? ul_in_lib("libunlost.so")
                : ul_path_format("%s/libunlost-%s.so", ul_lib_folder().text, ul_abi_name(abi));
    const char *remedy = "build unlost with its headers in UNLOST_OTHER_INCLUDE_DIR";
    if (abi == UL_MAIN_ABI)
        remedy = "install unlost again";
    else if (abi == UL_ABI_DAWN || UL_MAIN_ABI == UL_ABI_DAWN)
        remedy = "build unlost with the folder where that is installed as WGPU_ROOT";
    *fault = ul_phrase_format("there is no layer for %s (%s); %s", ul_abi_title(abi), path->text,
                              remedy);
    return access(path->text, R_OK) == 0;
}

ul_path ul_layer_path(int abi)
{
    ul_path path;
    ul_phrase fault;
    if (!ul_find_layer(abi, &path, &fault))
        UL_FAIL(UL_EXIT_SETUP, "%s", fault.text);
    return path;
}
