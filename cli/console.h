/* Standard error: messages and the progress bar. */
#pragma once

#include <tacit/tacit.h>

/* Prints the job's warnings and summary and, on a terminal, its progress. `quiet` leaves only warnings. */
void console_attach(tacit_options *options, bool quiet);
/* Removes the progress bar, before anything else is printed. */
void console_clear(void);
/* One line after "tacit: ". */
void console_say(const char *text);
/* How many of those there have been. */
size_t console_messages(void);
/* A copy in which control characters are spaces, so that users' text can't drive a terminal or split a row.
 */
char *without_controls(const char *text);
