#include "model/answer.h"

const char *answer_status_name(answer_status status) {
    static const char *const names[] = {"unknown", "model", "manual", "family", "mixed", "bogus"};
    return names[status];
}
