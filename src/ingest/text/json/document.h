/* JSON that does not keep to one object a line: an array on one line or indented, or objects end to end. */
#pragma once

#include "ingest/source/source.h"

/* If `*text` is such a document, replaces it with a source that gives its objects as JSON Lines. */
bool json_document_to_lines(source **text, tacit_error **error);
