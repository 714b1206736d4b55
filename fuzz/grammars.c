/* One agent, as it is and as a hint. Version 1 stored agents with less scrubbing, so it may be any text. */
#include "recognize/learned/agent/phrases.h"

static void check(const parsed_agent *agent) {
    for (const phrase *each = agent->phrases; each < agent->phrases + agent->count; each++)
        if (!each->key.size || !each->spelling.size || each->spelling.size > MOST_NAME_BYTES ||
            each->words.first >= each->words.end || each->words.end > agent->words.count ||
            !g_utf8_validate_len(each->spelling.data, each->spelling.size, NULL) ||
            (each->maker.size && !g_utf8_validate_len(each->maker.data, each->maker.size, NULL)))
            abort();
    if (agent->traits.platform >= PLATFORMS)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static agent_parser parser;
    static parsed_agent agent;
    if (!parser.grammars && !agent_parser_init(&parser, &(dictionary){0}))
        abort();
    slice text = {(const char *)data, size};
    if (!g_utf8_validate_len(text.data, text.size, NULL))
        return 0;
    agent_parse(&agent, text, &parser);
    check(&agent);
    hint_parse(&agent, text, &parser);
    check(&agent);
    return 0;
}
