/* Reading options inside the library. Values were checked when they were set, and `options` may be NULL. */
#pragma once

#include "base/cpu.h"

#include <glib.h>
#include <tacit/core.h>

typedef enum {
    OPTION_TEXT,
    OPTION_TEXTS, /* repeats */
    OPTION_SWITCH,
    OPTION_CHOICE, /* one of the words in `argument`, which | separates */
    OPTION_INTEGER,
    OPTION_NUMBER,
    OPTION_SIZE,     /* bytes: 512M, 2GiB */
    OPTION_DURATION, /* seconds: 250ms, 1s, 5m, 2h, 1d */
} option_type;

typedef struct option_spec {
    tacit_option_info info;
    option_type type;
    double least, most; /* for the numeric types */
} option_spec;

/* A part declares its options in FOLDER/option_table.c, as FOLDER_options, ended by {0}; the build lists the
 * tables here, ended by NULL. Reading a name that none declares is a bug, which tests look for. */
extern const option_spec *const option_tables[];

/* Whether the caller set it. */
bool option_given(const tacit_options *options, const char *name);
/* The value or the default; NULL when there is neither. A choice comes in lower case. */
const char *option_text(const tacit_options *options, const char *name);
/* The values of an option that repeats; NULL past the last. */
const char *option_text_at(const tacit_options *options, const char *name, size_t index);
/* The same values, cut at their commas. Free them with g_strfreev. */
char **option_list(const tacit_options *options, const char *name);
bool option_is(const tacit_options *options, const char *name, const char *choice);
bool option_switch(const tacit_options *options, const char *name);
/* Any numeric type; 0 when there is no value. */
double option_number(const tacit_options *options, const char *name);

/* `threads`, or the processors that we may use. */
unsigned options_threads(const tacit_options *options);
/* The best kernels that both `simd` and the processor allow. */
simd_level options_simd(const tacit_options *options);
/* Also true once the job is cancelled. */
bool options_stop_requested(const tacit_options *options);
/* Fails once the job is cancelled. Long loops call it between steps. */
bool options_check_cancel(const tacit_options *options, tacit_error **error);

/* These reach the caller's handlers, one call at a time. */
void say(const tacit_options *options, tacit_message_kind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);
void say_progress(const tacit_options *options, uint64_t bytes, uint64_t total, uint64_t rows);
