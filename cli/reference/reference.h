/* Manual pages and shell completion, made from the same tables as --help. */
#pragma once

#include "arguments.h"
#include "commands.h"

void write_overview_page(GString *out);
void write_command_page(GString *out, const command *described);
/* These two write the tables that the functions in packaging/ read. */
void write_bash_tables(GString *out);
void write_zsh_tables(GString *out);
