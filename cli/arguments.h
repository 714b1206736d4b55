/* Turns a command's arguments into a call. */
#pragma once

#include "command.h"

/* `words` starts with the command's name. Prints the help and exits for --help. The call borrows nothing. */
bool call_parse(call *self, const command *chosen, char **words, tacit_error **error);
void call_free(call *self);

/* Each tacit_option_info that the command takes, in the order of its help. */
GPtrArray *command_flags(const command *chosen);
/* With the default, if there is one. The caller frees it. */
char *flag_help(const tacit_option_info *info);
