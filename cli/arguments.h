/* Turns a command's arguments into a call. */
#pragma once

#include "command.h"

/* `words` starts with the command's name. Prints the help and exits for --help. The call borrows nothing. */
bool call_parse(call *self, const command *chosen, char **words, tacit_error **error);
void call_free(call *self);
