/* What a file in commands/ defines, as NAME_command, and what it can call. */
#pragma once

#include <glib.h>
#include <tacit/tacit.h>

#define ANY_NUMBER SIZE_MAX

/* The library options of every command that reads a log, and of every one that runs a method. */
#define TABLE_OPTIONS "format delimiter header strict threads simd"
#define LOG_OPTIONS "imei agent key time sessions address duration duration-unit " TABLE_OPTIONS
#define FEED_OPTIONS "follow once settle kafka kafka-config job"
#define METHOD_OPTIONS "method candidates stop-words memory"
/* The further kinds of evidence, for the commands that gather it. */
#define EVIDENCE_OPTIONS "hosts radio radio-numbering"

typedef struct call {
    const char *const *arguments;
    size_t argument_count;
    tacit_options *options; /* with handlers that print messages and progress */
    GHashTable *flags;
} call;

/* The jobs that `tacit --help` sorts commands by. */
typedef enum {
    GROUP_EVERYDAY,
    GROUP_REPOSITORY,
    GROUP_STREAMS,
    GROUP_PREPARING,
    GROUP_ENGINES,
    GROUPS
} command_group;

typedef struct command {
    const char *name;
    command_group group;
    const char *arguments; /* as in the usage line: "INPUT..." */
    size_t least_arguments, most_arguments;
    const char *summary;            /* one line */
    const char *details;            /* for --help: a paragraph, then examples */
    const char *options;            /* names of library options, separated by spaces */
    const tacit_option_info *flags; /* the command's own, ended by {0}; or NULL */
    bool prints_table;              /* adds --output */
    bool (*run)(const call *self, tacit_error **error);
} command;

/* A flag or option as typed, "true" for a switch, or NULL when it was not given. */
const char *call_flag(const call *self, const char *name);
/* Every value of a flag that was given several times. */
const char *const *call_flag_values(const call *self, const char *name, size_t *count);

/* Prints the table as --output asks, and frees it. NULL, from a call that failed, gives false. */
bool print_table(const call *self, tacit_table *table, tacit_error **error);
/* A tacit_writer for standard output; its context is unused. */
bool write_output(void *context, const char *data, size_t size, tacit_error **error);
/* Makes SIGINT and SIGTERM ask the job to stop; a second one ends the process. */
void stop_on_signals(const call *self);
