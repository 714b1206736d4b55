#include "recognize/learned/ims.h"

static bool follows_hyphen(const sentence *agent, size_t index) {
    return agent->words[index].joint == JOINT_TIGHT && agent->text.data[agent->words[index].begin - 1] == '-';
}

/* A model ends with its first part that has a digit, and with short suffixes as in XT2417-1. */
static span without_firmware(const sentence *agent, span all) {
    enum { LONGEST_SUFFIX = 2, SHORTEST_FIRMWARE = 9 };
    bool has_digit = agent->words[all.first].has_digit;
    for (size_t at = all.first + 1; at < all.end; at++) {
        slice part = sentence_text(agent, at, at + 1);
        bool is_version = memchr(part.data, '.', part.size) || part.size >= SHORTEST_FIRMWARE;
        bool is_suffix = at + 1 < all.end && (part.size <= LONGEST_SUFFIX || !agent->words[at].has_digit);
        if (follows_hyphen(agent, at) && (is_version || (has_digit && !is_suffix)))
            return (span){all.first, at};
        has_digit |= agent->words[at].has_digit;
    }
    return all;
}

/* GSMA IR.92's form. Its profile, as in PRD-IR92/12, comes before the maker. */
static bool standard_name(const sentence *agent, span *model, span *maker) {
    bool has_profile = word_is(agent, 0, "prd");
    size_t at = 0;
    while (at < agent->count && !word_is(agent, at, "term"))
        at++;
    if (at == agent->count && has_profile && agent->count > 2)
        at = sentence_run_end(agent, 2, JOINT_SPACE) - 1;
    if (at + 1 >= agent->count || agent->words[at + 1].joint == JOINT_FIELD)
        return false;
    *maker = (span){at + 1, sentence_run_end(agent, at + 1, JOINT_FIELD)};
    if (maker->end == agent->count || agent->words[maker->end].mark != '/')
        return false;
    *model = (span){maker->end, sentence_run_end(agent, maker->end, JOINT_FIELD)};
    if (agent->words[model->end].mark == '/') { /* the name of the next product */
        size_t last = model->end - 1;
        while (last > model->first && agent->words[last].joint == JOINT_TIGHT)
            last--;
        model->end = last > model->first ? last : model->end;
    }
    return true;
}

static bool vendor_name(const sentence *agent, span *model, span *maker) {
    size_t end = agent->count ? sentence_run_end(agent, 0, JOINT_FIELD) : 0, at = 2;
    while (at < end && !word_is(agent, at, "ims"))
        at++;
    if (at >= end || agent->words[at - 1].joint != JOINT_SPACE)
        return false;
    *model = (span){0, at - 1};
    *maker = (span){at - 1, at};
    return span_has_digit(agent, *model);
}

bool ims_name(const sentence *agent, span *model, span *maker) {
    if (!agent->has_ims || !(standard_name(agent, model, maker) || vendor_name(agent, model, maker)))
        return false;
    *model = without_firmware(agent, *model);
    return true;
}
