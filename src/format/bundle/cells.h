// Decoding the cells of a run by their engineering type, into what format/instruments reads.
#pragma once

#include "format/bundle/frames.h"
#include "format/bundle/task_names.h"
#include "format/instruments/table.h"

enum cell_coding {
    CODING_STRING,
    CODING_MESSAGE,
    CODING_THREAD,
    CODING_PROCESS,
    CODING_BACKTRACE, // This and the next two are stacks.
    CODING_TAGGED_BACKTRACE,
    CODING_CALLSTACK,
    CODING_NUMBER, // From here on, the cell is its value.
    CODING_NANOSECONDS,
};

struct cell_decoder {
    struct bundle_run *run;
    struct task_names names;
    struct frame_finder frames;
    struct key_table seen; // Pairs of coding and cell...
    ARRAY(struct cell) decoded;
    struct frame_list stack;
    uint64_t frames_read;
};

void cell_decoder_init(struct cell_decoder *decoder, struct bundle_run *run,
                       struct symbol_library *library);
void cell_decoder_deinit(struct cell_decoder *decoder);

/// A type that we do not know is taken for a number.
enum cell_coding cell_coding_of(struct str type);

static inline bool cell_coding_is_stack(enum cell_coding coding)
{
    return coding >= CODING_BACKTRACE && coding <= CODING_CALLSTACK;
}

MUST_USE bool cell_decode(struct cell_decoder *decoder, enum cell_coding coding, uint64_t value,
                          struct cell *cell, struct error *err);
