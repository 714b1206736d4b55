/* cmocka, with the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The library has its own `fail`. */
#undef fail

#include "base/slice.h"

#define assert_slice(text, expected)                                                                         \
    do {                                                                                                     \
        slice checked = (text);                                                                              \
        g_autofree char *terminated = g_strndup(checked.size ? checked.data : "", checked.size);             \
        assert_string_equal(terminated, expected);                                                           \
    } while (0)

#define TEST(name) static void name(void **state G_GNUC_UNUSED)
