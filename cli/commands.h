/* Every command, and what the help and the manual say of the whole. */
#pragma once

#include "command.h"

/* By name, ended by NULL. */
extern const command *const commands[];

#define TACIT_PURPOSE "learns which device model each TAC is from an operator's own traffic"
extern const char overview_examples[];
