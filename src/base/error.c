#include "base/error.h"

#include "base/identities.h"

#include <errno.h>
#include <glib.h>

struct tacit_error {
    tacit_error_code code;
    char *message;
};

G_GNUC_PRINTF(3, 0)
static void store(tacit_error **error, tacit_error_code code, const char *format, va_list arguments) {
    if (!error || *error)
        return;
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    *error = g_new(tacit_error, 1);
    **error = (tacit_error){code, message_copy(slice_of(message))};
}

bool tacit_error_set(tacit_error **error, tacit_error_kind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    store(error, kind == TACIT_MISUSED ? TACIT_ERROR_USAGE : TACIT_ERROR_OTHER, format, arguments);
    va_end(arguments);
    return false;
}

void error_set(tacit_error **error, tacit_error_code code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    store(error, code, format, arguments);
    va_end(arguments);
}

tacit_error_code error_code_of(int system_error) {
    return system_error == ENOENT || system_error == ENOTDIR                          ? TACIT_ERROR_MISSING
           : system_error == EACCES || system_error == EPERM || system_error == EROFS ? TACIT_ERROR_DENIED
           : system_error == ENOMEM                                                   ? TACIT_ERROR_MEMORY
                                                                                      : TACIT_ERROR_OTHER;
}

tacit_error_kind tacit_error_get_kind(const tacit_error *error) {
    return error->code == TACIT_ERROR_USAGE ? TACIT_MISUSED : TACIT_FAILED;
}

tacit_error_code tacit_error_get_code(const tacit_error *error) {
    return error->code;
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
        g_autofree char *cause = (*error)->message, *shown = message_copy(slice_of(place));
        (*error)->message = g_strdup_printf("%s: %s", shown, cause);
    }
    return false;
}

void error_move(tacit_error **error, tacit_error *own) {
    if (error && !*error)
        *error = own;
    else
        tacit_error_free(own);
}
