#include "os/browser.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/file.h"
#include "os/process.h"

/// An opener that fails does so at once. One that works may last as long as the browser.
enum { PATIENCE_MS = 1000, LOOK_EVERY_MS = 10 };

bool browser_save_page(struct str html, struct buffer *path, struct error *err)
{
    const char *folder = getenv("TMPDIR");
    folder = folder == NULL || folder[0] != '/' ? "/tmp" : folder;
    buffer_printf(path, "%s%stracegist-XXXXXX.html", folder,
                  str_ends_with(str_from(folder), "/") ? "" : "/");
    buffer_text(path);
    CLEANUP(file_writer_deinit)
    struct file_writer writer = {mkstemps(path->chars, (int)strlen(".html"))};
    if (writer.descriptor < 0) {
        return error_set(err, ERROR_SYSTEM,
                         "%s: cannot make a file there: %s; set TMPDIR, or use -o", folder,
                         strerror(errno));
    }
    file_writer_write(&writer, html);
    if (close(writer.descriptor) != 0 && writer.failure == 0) {
        writer.failure = errno;
    }
    if (writer.failure != 0) {
        unlink(path->chars);
        return error_set(err, ERROR_SYSTEM, "%s: cannot write: %s; set TMPDIR, or use -o",
                         path->chars, strerror(writer.failure));
    }
    return true;
}

bool browser_open(const char *path, struct error *err)
{
    struct child child = {0};
    struct child_options options = {(const char *const[]){browser_opener, path, NULL},
                                    CHILD_DISCARD, CHILD_DISCARD, CHILD_DISCARD};
    if (!child_start(&child, options, err)) {
        return error_set(err, ERROR_SYSTEM,
                         "%s could not be started, so open the file in a browser yourself",
                         browser_opener);
    }
    int status = 0;
    for (int ms = 0; ms < PATIENCE_MS && waitpid(child.pid, &status, WNOHANG) == 0;
         ms += LOOK_EVERY_MS) {
        poll(NULL, 0, LOOK_EVERY_MS);
    }
    return status == 0 ||
           error_set(err, ERROR_SYSTEM, "%s failed, so open the file in a browser yourself",
                     browser_opener);
}
