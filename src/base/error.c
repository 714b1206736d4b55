#include "base/error.h"

#include <glib.h>

struct tacit_error {
    tacit_error_kind kind;
    char *message;
};

const char *tacit_version(void) {
    return TACIT_VERSION;
}

bool tacit_error_set(tacit_error **error, tacit_error_kind kind, const char *format, ...) {
    if (!error || *error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    *error = g_new(tacit_error, 1);
    **error = (tacit_error){kind, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    return false;
}

tacit_error_kind tacit_error_get_kind(const tacit_error *error) {
    return error->kind;
}

const char *tacit_error_message(const tacit_error *error) {
    return error->message;
}

void tacit_error_free(tacit_error *error) {
    if (error)
        g_free(error->message);
    g_free(error);
}

bool error_prefix(tacit_error **error, const char *place) {
    if (error && *error) {
        g_autofree char *cause = (*error)->message;
        (*error)->message = g_strdup_printf("%s: %s", place, cause);
    }
    return false;
}

void error_move(tacit_error **error, tacit_error *own) {
    if (error && !*error)
        *error = own;
    else
        tacit_error_free(own);
}
