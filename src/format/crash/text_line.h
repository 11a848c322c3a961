// The lines of text reports that hold frames or images.
#pragma once

#include "format/crash/namer.h"

enum line_style {
    STYLE_CRASH,    // 3  App  0x104130e78 0x1040d4000 + 380536
    STYLE_LIST,     // (0x18f04bc70 0x104130e78)
    STYLE_SAMPLE,   // + 12 ???  (in App)  load address 0x1040d4000 + 0x5ce78  [0x104130e78]
    STYLE_SPINDUMP, // 12  ??? (App + 380536) [0x104130e78]
};

/// Every string is a part of `line`.
struct frame_line {
    enum line_style style;
    struct str line;   // Without its end, and without white space before that.
    struct str symbol; // What a name replaces.
    struct str image;  // What the line calls its image; for spindump, with " + OFFSET".
    struct str tail;   // For `sample`, where the source line goes.
    size_t indent;     // The column of its count. 0 if it has none.
    bool is_first;     // It is frame 0 of a crash's thread.
    bool is_inlined;
    bool is_kernel;
    struct report_frame frame; // The line alone does not tell `is_return_address`.
};

/// Removes the first line of `text`, and returns it without its end or the white space before that.
struct str text_take_line(struct str *text);
bool frame_line_parse(struct str line, struct frame_line *out);
/// Reads a line of Binary Images.
bool image_line_parse(struct str line, struct report_image *out);
/// Names the line's frames in `patch`. `line_end` ends the lines that are added.
void frame_line_rewrite(const struct frame_line *line, const struct report_images *images,
                        struct str line_end, struct namer *namer, struct patch *patch);
