/* What every part of libtacit shares: errors, options and output.
 *
 * A function that can fail returns false or NULL and, unless its last argument is NULL, stores an error there
 * for the caller to free. Every free takes NULL. The library never prints, exits or keeps global state. */
#ifndef TACIT_CORE_H
#define TACIT_CORE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TACIT_API __attribute__((visibility("default")))

TACIT_API const char *tacit_version(void);

typedef struct tacit_error tacit_error;

/* Also the command's exit status. */
typedef enum { TACIT_FAILED = 1, TACIT_MISUSED = 2 } tacit_error_kind;

/* What went wrong, for a program to act on. Later releases may add codes. */
typedef enum {
    TACIT_ERROR_OTHER = 1,
    TACIT_ERROR_USAGE,   /* a wrong call or option; the only code of the kind TACIT_MISUSED */
    TACIT_ERROR_MISSING, /* no such file */
    TACIT_ERROR_DENIED,  /* no permission */
    TACIT_ERROR_FOREIGN, /* another kind of file */
    TACIT_ERROR_NEWER,   /* a later release wrote it */
    TACIT_ERROR_BUSY,    /* another process held it for longer than the option `wait` */
    TACIT_ERROR_DAMAGED, /* cut short, or corrupt */
    TACIT_ERROR_MEMORY,
    TACIT_ERROR_CANCELLED,
    TACIT_ERROR_UNAVAILABLE, /* it needs a library that is not installed */
} tacit_error_code;

/* For callbacks that fail. Keeps an error that is already stored, and returns false. */
TACIT_API bool tacit_error_set(tacit_error **error, tacit_error_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
TACIT_API tacit_error_kind tacit_error_get_kind(const tacit_error *error);
TACIT_API tacit_error_code tacit_error_get_code(const tacit_error *error);
TACIT_API const char *tacit_error_message(const tacit_error *error);
TACIT_API void tacit_error_free(tacit_error *error);

/* Settings by name and value, spelt as the command's flags without the dashes. NULL stands for the defaults.
 */
typedef struct tacit_options tacit_options;

TACIT_API tacit_options *tacit_options_new(void);
/* A switch takes "true" or "false". Setting an option again replaces it, unless it is one that repeats. */
TACIT_API bool tacit_options_set(tacit_options *options, const char *name, const char *value,
                                 tacit_error **error);
TACIT_API void tacit_options_free(tacit_options *options);

typedef struct tacit_option_info {
    const char *name;
    const char *argument; /* NULL for a switch */
    const char *fallback; /* the default, or NULL */
    const char *help;
    char letter; /* the short flag, or 0 */
} tacit_option_info;

/* NULL when there is no such option. */
TACIT_API const tacit_option_info *tacit_option_find(const char *name);

/* Called one at a time, from any thread of the job. `total` is 0 when the input's size is unknown. */
typedef enum { TACIT_WARNING, TACIT_SUMMARY } tacit_message_kind;
typedef void tacit_message_handler(void *context, tacit_message_kind kind, const char *text);
typedef void tacit_progress_handler(void *context, uint64_t bytes, uint64_t total, uint64_t rows);

TACIT_API void tacit_options_on_message(tacit_options *options, tacit_message_handler *handler,
                                        void *context);
TACIT_API void tacit_options_on_progress(tacit_options *options, tacit_progress_handler *handler,
                                         void *context);
/* Asks the endless job that runs with these options to finish its step and return. Safe in a signal handler.
 */
TACIT_API void tacit_options_request_stop(tacit_options *options);
/* Makes any job that runs with these options fail soon with TACIT_ERROR_CANCELLED. What it had committed
 * stays. Safe in a signal handler and from any thread. */
TACIT_API void tacit_options_cancel(tacit_options *options);
/* Withdraws both requests, so that the options can serve another job. */
TACIT_API void tacit_options_resume(tacit_options *options);

/* Takes the output of a job that writes as it reads, in order. */
typedef bool tacit_writer(void *context, const char *data, size_t size, tacit_error **error);

/* A job's result: rows under named, typed columns. */
typedef struct tacit_table tacit_table;
struct ArrowArrayStream;

/* TACIT_NULL is the type of an empty cell, and of a column or row that is not there. A TAC is text. */
typedef enum { TACIT_NULL, TACIT_TEXT, TACIT_INTEGER, TACIT_REAL } tacit_type;

typedef struct tacit_value {
    tacit_type type;
    const char *text; /* of any type, as it is printed: valid UTF-8, and "" for TACIT_NULL */
    int64_t integer;  /* of TACIT_INTEGER */
    double real;      /* of either kind of number */
} tacit_value;

TACIT_API size_t tacit_table_rows(const tacit_table *table);
TACIT_API size_t tacit_table_columns(const tacit_table *table);
TACIT_API const char *tacit_table_column_name(const tacit_table *table, size_t column);
TACIT_API tacit_type tacit_table_column_type(const tacit_table *table, size_t column);
TACIT_API bool tacit_table_column_is_number(const tacit_table *table, size_t column);
/* Valid UTF-8; "" when there is no value. It lives as long as the table, as does a value's text. */
TACIT_API const char *tacit_table_cell(const tacit_table *table, size_t row, size_t column);
TACIT_API tacit_value tacit_table_value(const tacit_table *table, size_t row, size_t column);
/* By the column's exact name. */
TACIT_API tacit_value tacit_table_get(const tacit_table *table, size_t row, const char *column);

/* Makes `out` a stream of the rows, in nullable columns of string, int64 and float64; an empty cell is null.
 * The stream takes over the table, and frees it when it is released. */
TACIT_API void tacit_table_export(tacit_table *table, struct ArrowArrayStream *out);
/* Writes it in the form that the option `output` names, or as TSV. */
TACIT_API bool tacit_table_write(const tacit_table *table, const tacit_options *options, tacit_writer *write,
                                 void *context, tacit_error **error);
TACIT_API void tacit_table_free(tacit_table *table);

#ifdef __cplusplus
}
#endif

#endif
