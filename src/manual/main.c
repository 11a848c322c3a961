// Run by the build, as `tracegist-manual FOLDER`.
#include <stdio.h>

#include "manual/manual.h"
#include "os/file.h"

static const struct page {
    const char *name;
    void (*write)(struct buffer *out);
} pages[] = {{"tracegist.1", manual_write_man},
             {"tracegist.bash", manual_write_bash},
             {"_tracegist", manual_write_zsh},
             {"tracegist.fish", manual_write_fish}};

static bool save(const struct page *page, const char *folder, struct error *err)
{
    CLEANUP(buffer_deinit) struct buffer path = {0};
    CLEANUP(buffer_deinit) struct buffer text = {0};
    CLEANUP(file_writer_deinit) struct file_writer writer = {0};
    buffer_printf(&path, "%s/%s", folder, page->name);
    if (!file_writer_init(&writer, buffer_text(&path), err)) {
        return false;
    }
    page->write(&text);
    file_writer_write(&writer, buffer_str(&text));
    return file_writer_commit(&writer, err);
}

int main(int argc, char **argv)
{
    struct error err = {0};
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        if (!save(&pages[i], argc > 1 ? argv[1] : ".", &err)) {
            fprintf(stderr, "tracegist-manual: %s\n", err.message);
            return (int)err.kind;
        }
    }
    return 0;
}
