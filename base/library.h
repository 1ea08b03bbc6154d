/* Libraries that are loaded only when they are needed. */
#pragma once

#include <dlfcn.h>

/* A function of what dlopen has returned, with the type that its header gives it. */
#define LIBRARY_FIND(library, function) ((typeof(&function))dlsym(library, #function))
